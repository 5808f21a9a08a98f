#| Finds the core's shared library.
unit module ONNXRuntime::Internal::Library;

use X::ONNXRuntime;

# NativeCall asks at each function's first call, so precompilation freezes no path in.
sub library(--> Str) is export {
    if %*ENV<ORTBIND_LIBRARY> -> $chosen {
        return $chosen.IO.absolute if $chosen.IO.f;
        unavailable("ORTBIND_LIBRARY is set to $chosen, which is not a file");
    }
    my $installed = try %?RESOURCES<libraries/ortbind>.IO;
    return $installed.absolute if $installed && $installed.f;
    unavailable('this copy of ONNXRuntime has no core library: '
        ~ 'install it with zef, or set ORTBIND_LIBRARY to libortbind');
}

sub unavailable(Str $message) {
    X::ONNXRuntime::RuntimeUnavailable.new(:$message).throw;
}
