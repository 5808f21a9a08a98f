# Prints the classes that a module loads under its own name and under X::, by introspection.
# Whatever is named Internal is left out, but not the methods that other classes inherit from it.

sub is-internal(Mu $type --> Bool) { $type.^name.contains('::Internal') }

sub classes(Mu $package) {
    return Empty if is-internal($package);
    my @inner = $package.WHO.values.grep({ !.DEFINITE }).map({ slip classes($_) });
    $package.HOW ~~ Metamodel::ClassHOW ?? ($package, |@inner) !! @inner
}

#| Without its variable, which callers do not see.
sub describe(Parameter $parameter --> Str) {
    my $sigil = $parameter.sigil eq '\\' ?? '$' !! $parameter.sigil;
    return '|' if $parameter.capture;
    return "*$sigil" if $parameter.slurpy;
    my $type = $sigil eq '$' ?? $parameter.type.^name ~ $parameter.modifier !! $sigil;
    my $default = $parameter.default ?? " = {(try $parameter.default.().raku) // '...'}" !! '';
    my $mark = $parameter.named ?? '!' x !$parameter.optional !! '?' x $parameter.optional;
    $type ~ $parameter.named_names.sort.map({ " :$_" }).join ~ $mark ~ $default
}

#| An optional named parameter has a line of its own, so that adding one changes no other line.
sub signatures(Routine $routine, Str $kind = 'method') {
    $routine.candidates.grep({ .package.^name ne 'Mu' | 'Any' }).map: {
        my @parameters = .signature.params.grep(!*.invocant).grep({ !(.slurpy && .named) });
        my %by-need = @parameters.classify({ .named && .optional ?? 'optional' !! 'needed' });
        my $call = "{.name}({(%by-need<needed> // ()).map(&describe).join(', ')})";
        my $result = .returns =:= Mu ?? '' !! " --> {.returns.^name}";
        slip "$kind $call$result",
            |(%by-need<optional> // ()).map({ "$kind $call takes {describe($_)}" })
    }
}

sub MAIN(Str $module) {
    my $unit = $*REPO.need(CompUnit::DependencySpecification.new(short-name => $module));
    with $unit.handle.export-sub -> &export {
        say "$module: exports $_" for export().values.map({ slip signatures($_, 'sub') });
    }
    # A module's exceptions join Raku's own X package.
    my @roots = $unit.handle.globalish-package{$module}, X::{$module};
    for @roots.map({ slip classes($_) }) -> Mu $class {
        my @ancestors = $class.^mro.grep({ .^name ne 'Mu' | 'Any' });
        my @lines = 'class',
            |@ancestors.skip.grep({ !is-internal($_) }).map({ "is {.^name}" }),
            |$class.^roles.map({ "does {.^name}" });
        my @own = @ancestors.head, |@ancestors.skip.grep(&is-internal);
        my @methods = @own.map({ |.^method_table.values }).unique(:as(*.name));
        @lines.append: @methods.map({ slip signatures($_) });
        say "{$class.^name}: $_" for @lines;
    }
}
