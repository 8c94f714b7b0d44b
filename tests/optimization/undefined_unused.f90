! A variable that is undefined, but used only under a condition that fails, does not steer the loop.
! BUILD: -O3
! EMIT: -O3 -emit-ir=optimize-loops
! CHECK: arith.freeze
program undefined_unused
  implicit none
  real :: a(100), b(100)
  integer :: i, n
  logical :: never
  never = command_argument_count() > 5
  n = 100 - command_argument_count()
  b = [(i, i = 1, 100)]
  a = 0
  call clamped(a, b, n, never)
  call stepped(a, b, n, never)
  call strided(a, n, never)
  if (any(a /= 3)) error stop
contains
  subroutine clamped(a, b, n, is_wanted)
    integer, intent(in) :: n
    real, intent(inout) :: a(n), b(n)
    logical, intent(in) :: is_wanted
    integer :: i, low, high
    do i = 1, n
      a(i) = a(i) + 1
      if (is_wanted) a(i) = b(min(i, high)) + b(max(i, low))
    end do
  end subroutine

  subroutine stepped(a, b, n, is_wanted)
    integer, intent(in) :: n
    real, intent(inout) :: a(n), b(n)
    logical, intent(in) :: is_wanted
    integer :: i, step
    do i = 1, n
      a(i) = a(i) + 1
      if (is_wanted) a(i) = b(i * step)
    end do
  end subroutine

  subroutine strided(a, n, is_wanted)
    integer, intent(in) :: n
    real, intent(inout) :: a(n)
    logical, intent(in) :: is_wanted
    real, pointer :: p(:)
    integer :: i
    do i = 1, n
      a(i) = a(i) + 1
      if (is_wanted) a(i) = p(i)
    end do
  end subroutine
end program
