! Inlined procedures keep what is known of aliasing, and claim nothing more.
! EMIT: -O3 -march=x86-64-v3 -emit-llvm
module physics
  implicit none
  real(8) :: gravity = 10
  real(8), allocatable :: weight(:)
  integer :: shared_count = 0
contains
  real(8) function lifted(x, i)
    real(8), intent(in) :: x
    integer, intent(in) :: i
    lifted = gravity*x + weight(i)
  end function

  ! CHECK-LABEL: define {{.*}}lift_all
  ! CHECK-NOT: memcheck
  ! CHECK: store <4 x double>
  subroutine lift_all(a)
    real(8), intent(inout) :: a(:)
    integer :: i
    do i = 1, size(a)
      a(i) = lifted(a(i), i)
    end do
  end subroutine

  subroutine swap(x, y)
    integer, intent(inout) :: x, y
    integer :: kept
    kept = x
    x = y
    y = kept
  end subroutine

  subroutine bump(x)
    integer, target, intent(inout) :: x
    integer, pointer :: p
    p => x
    p = p + 1
  end subroutine

  integer function ticket()
    integer, save :: x = 0
    x = x + 1
    shared_count = shared_count + 2
    ticket = x
  end function

  integer function two_tickets(x)
    integer, intent(in) :: x
    two_tickets = x + ticket()
  end function
end module

program inlining
  use physics
  implicit none
  real(8) :: a(9)
  integer :: v(0:4), x(2), i, total
  integer, volatile :: n = 4, one = 1
  weight = [(i, i = 1, 9)]
  a = 1
  call lift_all(a)
  if (any(a /= 10 + weight)) error stop 1

  v = [(i, i = 0, 4)]
  x = 0
  total = 0
  do i = 1, n
    call swap(v(i - 1), v(i))
    call bump(v(one))
    total = total + v(1)
    total = total + two_tickets(i)
    total = total + ticket()
    total = total + shared_count
    call outer(v(0))
    total = total + x(1)
  end do
  if (any(v /= [5, 5, 3, 4, 1]) .or. total /= 13 + 10 + 36 + 40 + 10) error stop 2
contains
  subroutine outer(x)
    integer, intent(inout) :: x
    x = x + 1
    call inner()
  end subroutine

  subroutine inner()
    x(one) = x(one) + 1
  end subroutine
end program
