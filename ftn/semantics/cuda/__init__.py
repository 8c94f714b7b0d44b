"""CUDA Fortran's launches, loop kernels and transfers."""
