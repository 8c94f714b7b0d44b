! Line solves overlap with a work array each, unless one line reads what the line before left there.
! BUILD: -O3 -ffp-contract=off
! EMIT: -O3 -emit-ir=optimize-loops
module lines
  implicit none
contains
  ! CHECK-LABEL: func.func @__lines_MOD_solve
  ! CHECK-COUNT-4: fir.allocmem
  subroutine solve(a, filled, n)
    real, intent(inout) :: a(:, :)
    integer, intent(in) :: filled, n
    real :: work(size(a, 1))
    integer :: i, j
    work = 1
    do j = 1, n
      work(1) = a(1, j)
      do i = 2, filled
        work(i) = 1/(4 + work(i - 1))
      end do
      do i = 1, size(a, 1)
        a(i, j) = a(i, j) + work(i)
        work(i) = j
      end do
    end do
  end subroutine
end module

program work_arrays
  use lines
  implicit none
  real :: a(20, 11), whole(20, 11)
  integer :: j

  whole = 2
  call solve(whole, 20, 11)
  if (any(whole /= spread(whole(:, 1), 2, 11))) error stop 'alike lines differ'
  a = 2
  call solve(a, 19, 11)
  if (any(a(:19, :) /= whole(:19, :))) error stop 'the filled part differs'
  if (any(a(20, :) /= 2 + [1, (j, j = 1, 10)])) error stop 'a value was not carried over'
end program
