! A loop is staged even where flags are exact: only the listed iterations are computed.
! BUILD: -O3 -ftrapping-math -march=native
! EMIT: -O3 -march=x86-64-v3 -emit-llvm
module binning
  use ieee_arithmetic, only: ieee_is_nan
  implicit none
contains
  ! CHECK-LABEL: define {{.*}}deposit
  ! CHECK: llvm.cttz
  subroutine deposit(n, x, bin, q)
    integer, intent(in) :: n, bin(n)
    real(8), intent(in) :: x(n)
    real(8), intent(inout) :: q(0:9)
    real(8) :: t
    integer :: i
    do i = 1, n
      if (x(i) <= 0) cycle
      t = 1/x(i)
      if (t > 1) q(bin(i)) = q(bin(i)) + sqrt(log(t)/x(i))/(t - 1)
    end do
  end subroutine
end module

program staged_flags
  use binning
  use iso_c_binding, only: c_int
  implicit none
  interface
    integer(c_int) function fetestexcept(flags) bind(c)
      import
      integer(c_int), value :: flags
    end function
  end interface
  real(8) :: x(300), q(0:9)
  integer :: i, n, before
  do n = 1, 300
    x = [(mod(i*i + n, 7)*0.25d0 - 0.5d0, i = 1, 300)]
    q = 0
    call deposit(n, x, [(mod(i, 10), i = 1, 300)], q)
    ! By now, inexact has been raised.
    if (n == 8) before = fetestexcept(-1)
  end do
  if (popcnt(before) /= 1 .or. fetestexcept(-1) /= before .or. ieee_is_nan(sum(q))) error stop
end program
