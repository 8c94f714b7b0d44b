"""Derived types."""
