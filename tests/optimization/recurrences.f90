! What an iteration reads of the one before stays in a register, whatever the stride.
! BUILD: -O3
! EMIT: -O3 -emit-ir=optimize-loops
module sweeps
  implicit none
contains
  ! CHECK-LABEL: func.func @__sweeps_MOD_backward
  ! CHECK: fir.do_loop
  ! CHECK: [[CARRIED:%[0-9]+]] = fir.load {{.*}}carried
  ! CHECK-NOT: fir.load {{.*}}alias = #variable["x"]
  ! CHECK: [[EARLY:%[0-9]+]] = arith.minsi
  ! CHECK: arith.minsi [[EARLY]]
  subroutine backward(x, y)
    integer, intent(inout) :: x(:)
    integer, intent(in) :: y(:)
    integer :: i
    do i = size(x) - 1, 1, -1
      x(i) = min(x(i + 1) + 1, y(i), 2*y(i + 1))
    end do
  end subroutine

  ! A store to another element may be to that one.
  subroutine interrupted(x, k)
    integer, intent(inout) :: x(:)
    integer, intent(in) :: k
    integer :: i
    do i = 2, size(x)
      x(i) = x(i - 1) + 1
      x(k) = 0
    end do
  end subroutine
end module

program recurrences
  use sweeps
  implicit none
  integer :: x(12)
  x = 1
  call backward(x(::2), [9, 9, 2, 9, 9, 9])
  if (any(x /= [4, 1, 3, 1, 2, 1, 3, 1, 2, 1, 1, 1])) error stop 1
  call backward(x(:0), x(:0))
  call interrupted(x(:6), 3)
  if (any(x(:6) /= [4, 5, 0, 1, 2, 3])) error stop 2
end program
