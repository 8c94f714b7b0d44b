! WITH: inputs/vectors.f90
program imported_errors
  use vectors
  type(vector(3, 2)) :: v  ! ERROR: real has no kind 3
end program
