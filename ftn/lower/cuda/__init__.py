"""What CUDA Fortran's host code does with kernels and device data."""
