#| Puts the core where zef installs it from: a release's prebuilt one, or one built from source.
unit class Build;

my constant %SYSTEMS = linux => 'linux', darwin => 'osx', win32 => 'win';
my constant %PROCESSORS = x86_64 => 'x64', amd64 => 'x64', aarch64 => 'aarch64', arm64 => 'aarch64';

method build(IO() $distribution --> True) {
    my $file = $*VM.platform-library-name('ortbind'.IO).basename;
    my $folder = $distribution.add('resources/libraries');
    my $core = find-core($distribution, $file);
    $folder.mkdir;
    $core.copy($folder.add($file));
}

sub find-core(IO::Path $distribution, Str $file --> IO::Path) {
    my $system = $*DISTRO.is-win ?? 'win32' !! $*KERNEL.name;
    my $processor = (%*ENV<PROCESSOR_ARCHITECTURE> // $*KERNEL.hardware).lc;
    my $platform = join '-', %SYSTEMS{$system} // $system, %PROCESSORS{$processor} // $processor;

    my $prebuilt = $distribution.add("native/$platform/$file");
    return $prebuilt if $prebuilt.f;
    return .IO with %*ENV<ORTBIND_LIBRARY>;
    my $source = $distribution.resolve.parent;
    return compile($source, $file) if $source.add('src/CMakeLists.txt').f;
    die "This archive has no core for $platform. Build ortbind with CMake, "
        ~ "and install again with ORTBIND_LIBRARY set to $file.";
}

sub compile(IO::Path $source, Str $file --> IO::Path) {
    my $folder = $source.add('build/zef');
    my $headers = %*ENV<ORTBIND_ONNXRUNTIME_INCLUDE_DIR> // '';
    cmake('-S', $source, '-B', $folder, '-DCMAKE_BUILD_TYPE=Release', '-DORTBIND_BUILD_TESTS=OFF',
        '-DORTBIND_BUILD_CLI=OFF', "-DORTBIND_ONNXRUNTIME_INCLUDE_DIR=$headers");
    cmake('--build', $folder, '--config', 'Release', '--target', 'ortbind', '--parallel',
        $*KERNEL.cpu-cores);
    <lib bin bin/Release>.map({ $folder.add($_).add($file) }).first(*.f)
        // die "CMake left no $file in $folder."
}

sub cmake(*@arguments --> Nil) {
    run('cmake', |@arguments) or die 'Building the core failed. It needs CMake and C++20.';
}
