! FLAGS: -fopenmp -fopenacc
! ENV: PYFLANG_DEVICE=sim
! NEEDS-ROUTINE: omp_alloc
! The IEEE procedures, clocks and allocators in kernels.
program library
  use ieee_arithmetic
  use iso_c_binding
  use omp_lib
  implicit none
  real(8) :: x(9), here(9, 12), there(9, 12), seconds(2)
  real :: time
  integer(8) :: ticks(2), rate, address
  integer :: i

  x = [0d0, -0.5d0, 2.5d0, -2.7d0, tiny(0d0)/2, 1d-40, 3d38, &
       ieee_value(0d0, ieee_negative_inf), ieee_value(0d0, ieee_quiet_nan)]
  do i = 1, 9
    call evaluate(x(i), here(i, :))
  end do
  !$omp target teams loop
  do i = 1, 9
    call evaluate(x(i), there(i, :))
  end do
  if (any(here /= there .and. .not. (ieee_is_nan(here) .and. ieee_is_nan(there)))) error stop 1

  !$omp target map(ticks, rate, time, address)
  block
    integer(omp_allocator_handle_kind) :: allocator
    type(c_ptr) :: storage
    call system_clock(ticks(1), rate)
    seconds(1) = omp_get_wtime()
    allocator = omp_init_allocator(omp_default_mem_space, 1, [omp_alloctrait(omp_atk_alignment, 256)])
    storage = omp_alloc(8_c_size_t, allocator)
    address = transfer(storage, address)
    call omp_free(storage, allocator)
    call omp_destroy_allocator(allocator)
    call cpu_time(time)
    seconds(2) = omp_get_wtime()
    call system_clock(ticks(2))
  end block
  !$omp end target
  if (rate /= 10**9 .or. ticks(1) <= 0 .or. ticks(2) < ticks(1)) error stop 2
  if (.not. (time >= 0 .and. seconds(2) >= seconds(1))) error stop 3
  if (address == 0 .or. mod(address, 256_8) /= 0) error stop 4

  !$acc data copyin(rate)
  !$acc serial
  rate = 0
  !$acc end serial
  !$acc if (address == 0) update host(rate)
  if (rate == 0) error stop 5
  !$acc if (address /= 0) update host(rate)
  if (rate /= 0) error stop 6
  !$acc end data
contains
  subroutine evaluate(x, r)
    real(8), intent(in) :: x
    real(8), intent(out) :: r(:)
    r(1) = transfer(ieee_class(x), 0)
    r(2) = transfer(ieee_class(real(x)), 0)
    r(3) = transfer(ieee_class(ieee_value(1., ieee_class(x))), 0)
    r(4) = ieee_value(x, ieee_class(x))
    r(5) = ieee_next_up(x)
    r(6) = ieee_next_down(real(x))
    r(7) = ieee_rint(x)
    r(8) = ieee_rint(x, ieee_up) + 10*ieee_rint(x, ieee_down)
    r(9) = ieee_rint(real(x), ieee_away)
    r(10) = ieee_max_num_mag(x, 1d0)
    r(11) = ieee_min_num_mag(real(x), -2.5)
    r(12) = count([ieee_quiet_lt(x, 0d0), ieee_signaling_ge(real(x), 0.), ieee_quiet_ne(x, x)])
  end subroutine
end
