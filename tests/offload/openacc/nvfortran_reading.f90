! FLAGS: -acc -gpu=cc80,fastmath,lineinfo,maxregcount:64
! ENV: PYFLANG_DEVICE={cpu,sim}
! NO-WARNINGS
! nvfortran's flags select its reading of the source.
program reading
  use iso_fortran_env, only: real128, real_kinds
  !@acc use accel_lib, only: acc_get_device_type
  implicit none
  integer, parameter :: wide = max(kind(1d0), selected_real_kind(30))
  integer :: a(10, 10), total, most, count, row(10), i, j
  real(wide) :: exact
  logical :: any_large

  if (wide /= 8 .or. real128 > 0 .or. size(real_kinds) /= 2) error stop 1
  if (selected_real_kind(18) /= -1 .or. acc_get_device_type() < 0) error stop 2

  a = reshape([(i, i = 1, 100)], shape(a))
  total = 5; most = 0; exact = 0; any_large = .false.
  !$acc parallel loop
  do j = 1, 10
    !$acc loop
    do i = 1, 10
      total = total + a(i, j)
      most = max(most, a(i, j))
      exact = exact + a(i, j)
      any_large = any_large .or. a(i, j) > 99
    end do
  end do
  if (total /= 5055 .or. most /= 100 .or. exact /= 5050 .or. .not. any_large) error stop 3

  ! A sum for each iteration stays private, and an explicit clause holds.
  count = -1; total = 7
  !$acc parallel loop firstprivate(most)
  do j = 1, 10
    count = 0
    !$acc loop
    do i = 1, 10
      count = count + a(i, j)
    end do
    row(j) = count
  end do
  if (count /= -1 .or. row(1) /= 55 .or. row(10) /= 955) error stop 4

  !$acc parallel async(1)
  !$acc loop collapse(2)
  do j = 1, 10
    do i = 1, 10
      if (a(i, j) > 50) total = total + 1
    end do
  end do
  !$acc end parallel
  !$acc wait
  if (total /= 57) error stop 5

  !$acc parallel default(none) copyin(a)
  !$acc loop reduction(+: total)
  do i = 1, 10
    total = total + a(i, 1)*most
  end do
  !$acc end parallel
  if (total /= 5557 .or. int_ptr_kind() /= kind(loc(a))) error stop 6
end program

! A library's header may describe procedures for the kinds that are hidden.
subroutine includes_a_header
  interface size_of
    subroutine size_of_double(x)
      real(8) :: x
    end subroutine
    subroutine size_of_quad(x)
      use iso_fortran_env
      real(real128) :: x
    end subroutine
  end interface
end subroutine
