"""Programs that print a public API, a line for each thing that users can rely on."""
