"""Pinned downloads, a module per kind of package."""
