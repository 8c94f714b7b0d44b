! What CUDA Fortran's device code knows without a USE statement. The compiler adds the procedures.
module cudadevice
  use pyf_cuda_types
end module
