"""The parts of `./dev package`, a module per kind of package."""
