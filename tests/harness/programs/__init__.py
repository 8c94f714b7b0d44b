"""A seeded generator of well-defined Fortran programs."""
