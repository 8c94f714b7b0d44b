! Loops that must reach the vectorizer in a form that it takes.
! EMIT: -O3 -march=x86-64-v3 -emit-llvm
module loops
  implicit none
  type :: grid
    real(8), allocatable :: u(:), v(:)
    real(8), pointer :: p(:)
  end type
contains
  ! Components do not alias, so nothing is checked at run time.
  ! CHECK-LABEL: define {{.*}}components
  ! CHECK-NOT: memcheck
  ! CHECK: store <4 x double>
  subroutine components(g, n)
    type(grid), intent(inout) :: g
    integer, intent(in) :: n
    integer :: i
    do i = 2, n
      g%v(i) = g%u(i) - g%u(i - 1)
    end do
  end subroutine

  ! CHECK-LABEL: define {{.*}}through_a_pointer
  ! CHECK: store <4 x double>
  subroutine through_a_pointer(g, x)
    type(grid), intent(inout) :: g
    real(8), intent(in) :: x(:)
    integer :: i
    do i = 1, size(x)
      g%p(i) = 2*x(i)
    end do
  end subroutine

  ! CHECK-LABEL: define {{.*}}largest
  ! CHECK: @llvm.vector.reduce.fmax
  real(8) function largest(x, y, n)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n), y(n)
    integer :: i
    largest = 0
    do i = 1, n
      largest = max(largest, x(i), y(i))
    end do
  end function

  ! The terms are computed in vectors, and added in order.
  ! CHECK-LABEL: define {{.*}}ordered
  ! CHECK: fdiv contract <4 x double>
  ! CHECK: call double @llvm.vector.reduce.fadd
  real(8) function ordered(x, n)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n)
    integer :: i
    ordered = 0
    do i = 1, n
      ordered = ordered + 1/sqrt(x(i))
    end do
  end function

  ! CHECK-LABEL: define {{.*}}branches
  ! CHECK-NOT: masked.store
  ! CHECK: @_ZGVdN4v_exp
  subroutine branches(y, x, n)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n)
    real(8), intent(out) :: y(n)
    integer :: i
    do i = 1, n
      if (x(i) < 0) then
        y(i) = 0
      else if (x(i) < 1) then
        y(i) = x(i)
      else
        y(i) = exp(1 - x(i))
      end if
    end do
  end subroutine
end module
