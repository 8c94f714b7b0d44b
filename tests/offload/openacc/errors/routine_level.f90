! FLAGS: -fopenacc
subroutine caller(a)
  real :: a(9, 2)
  !$acc routine(column) vector
  !$acc parallel loop gang vector
  do j = 1, 2
    call column(a(:, j))  ! ERROR: needs a level that a loop around it has taken
  end do
end subroutine
