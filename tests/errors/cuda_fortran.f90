subroutine launch
  real, device :: a(10)  ! ERROR: CUDA Fortran is not supported
  attributes(managed) :: b  ! ERROR: CUDA Fortran is not supported
  integer :: attributes(2)
  attributes(1) = 0
end subroutine
