"""Procedures: how they are called and how they are defined."""
