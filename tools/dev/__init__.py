"""What `./dev` runs. docs/development.md says how to extend it."""
