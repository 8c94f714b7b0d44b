! A dummy argument or a pointer may divide an array into other rows or elements than its owner does.
! BUILD: -O3
! EMIT: -O3 -emit-ir=optimize-loops
! CHECK-NOT: proven
module views
  implicit none
contains
  subroutine put(x, i, value)
    integer, intent(inout) :: x(40, 2)
    integer, intent(in) :: i, value
    x(i, 1) = value
  end subroutine

  subroutine longer_columns(a, n)
    integer, intent(inout) :: a(20, 6)
    integer, intent(in) :: n
    integer :: i
    do i = 1, n
      call put(a(:, 2:5), i + 21, a(i, 3) + 1)
      a(i, 6) = a(i + 1, 3)
    end do
  end subroutine

  subroutine remapped(a, n)
    integer, intent(inout), target :: a(20, 6)
    integer, intent(in) :: n
    integer, pointer :: p(:, :)
    integer :: i
    do i = 1, n
      p(1:40, 1:2) => a(:, 2:5)
      p(i + 21, 1) = a(i, 3) + 1
      a(i, 6) = a(i + 1, 3)
    end do
  end subroutine

  subroutine next_letter(pair)
    character(8), intent(inout) :: pair(1)
    pair(1)(5:5) = achar(iachar(pair(1)(1:1)) + 1)
  end subroutine

  subroutine longer_elements(c, n)
    integer, intent(in) :: n
    character(4), intent(inout) :: c(n + 1)
    integer :: i
    do i = 1, n
      call next_letter(c(i))
    end do
  end subroutine
end module

program main
  use views
  implicit none
  integer, volatile :: n
  integer, target :: a(20, 6)
  character(4) :: c(81)
  n = 19
  a = 0
  call longer_columns(a, n)
  if (a(20, 3) /= 19 .or. a(19, 6) /= 19) error stop 1
  a = 0
  call remapped(a, n)
  if (a(20, 3) /= 19 .or. a(19, 6) /= 19) error stop 2
  n = 80
  c = ' '
  call longer_elements(c, n)
  if (c(81) /= 'p') error stop 3
end program
