"""The code in the manual, as programs. docs/development.md says how a page prepares a block."""
