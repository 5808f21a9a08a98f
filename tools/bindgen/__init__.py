"""Generates each language's raw declarations from ortbind.h."""
