"""pyflang, a Fortran compiler with OpenMP and OpenACC."""

__version__ = "0.1.0"
