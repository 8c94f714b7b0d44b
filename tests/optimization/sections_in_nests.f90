! The start of a section, or of a sequence that a dummy argument views, does not confine the
! accesses that go through it: these iterations depend on each other.
! BUILD: -O{2,3}
! EMIT: -O2 -emit-ir=optimize-loops
! CHECK-NOT: proven
module sections
  implicit none
contains
  subroutine two_columns(a, n)
    integer :: n, i
    real :: a(2, n)
    do i = 1, n - 1
      a(:, i:i + 1) = 1 - 2*a(:, i:i + 1) + i
    end do
  end subroutine

  subroutine strided_columns(a, n)
    integer :: n, i
    real :: a(2, n)
    do i = 1, n - 2
      associate (c => a(:, i::2))
        c(1, 2) = c(1, 1) + 1
      end associate
    end do
  end subroutine

  subroutine strided_twice(a, n)
    integer :: n, i
    real :: a(2*n)
    associate (from => a(1::2), to => a(3::2))
      do i = 1, n - 1
        to(i) = from(i) + 1
      end do
    end associate
  end subroutine

  subroutine next(x)
    real :: x(4)
    x(3) = x(1) + 1
  end subroutine

  subroutine as_sequence(a, n)
    integer :: n, i
    real :: a(2, n)
    do i = 1, n - 1
      call next(a(1, i))
    end do
  end subroutine

  real function got(x, i)
    real :: x(2, *)
    integer :: i
    got = x(1, i)
  end function

  subroutine put(x, i, value)
    real :: x(2, *), value
    integer :: i
    x(1, i) = value
  end subroutine

  subroutine as_matrices(a, n)
    integer :: n, i
    real :: a(2*n)
    do i = 1, n - 1
      call put(a(3), i, got(a(1), i) + 1)
    end do
  end subroutine
end module

program sections_in_nests
  use sections
  implicit none
  real :: a(2, 64)
  integer :: i, n

  n = 64 + command_argument_count()
  a = 0
  call two_columns(a, n)
  if (any(a(1, 2:63) /= [(1 - i, i = 2, 63)])) error stop 'two columns'
  a = 0
  call strided_columns(a, n)
  if (a(1, 64) /= 31) error stop 'strided columns'
  a = 0
  call strided_twice(a, n)
  if (a(1, 64) /= 63) error stop 'two strided sections'
  a = 0
  call as_sequence(a, n)
  if (a(1, 64) /= 63) error stop 'a sequence'
  a = 0
  call as_matrices(a, n)
  if (a(1, 64) /= 63) error stop 'two matrices'
end program
