! WITH: inputs/parent.f90 inputs/child.f90 inputs/grandchild.f90
program submodules
  use parent
  implicit none
  integer :: x = 1
  call bump(x)
  if (x /= 13 .or. any(shifted([1, 2], 2) /= [11, 12])) error stop
end program
