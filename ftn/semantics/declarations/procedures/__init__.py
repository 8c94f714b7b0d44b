"""Subprograms, interface bodies and generic interfaces."""
