"""Reads gfortran's module files."""
