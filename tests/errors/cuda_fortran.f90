subroutine launch
  real, device :: a(10)  ! ERROR: DEVICE is CUDA Fortran; pass -cuda
  attributes(managed) :: b  ! ERROR: MANAGED is CUDA Fortran; pass -cuda
  integer :: attributes(2)
  attributes(1) = 0
  !@cuf this line is a comment
end subroutine
