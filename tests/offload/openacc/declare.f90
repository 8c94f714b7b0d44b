! Routines from another file see the device's copies of declared variables.
! FLAGS: -fopenacc
! WITH: inputs/coefficients.f90
! ENV: PYFLANG_DEVICE=sim
program declare
  use coefficients
  use openacc
  implicit none
  real :: a(3, 2), pad, shift
  common /shifts/ pad, shift
  !$acc declare create(/shifts/)
  !$acc routine(add_shift) vector
  integer :: i, j

  scale = 100
  allocate (table(3))
  if (.not. acc_is_present(table)) error stop 'allocate'
  table = [1, 2, 3]
  shift = 0.5
  !$acc update device(table, shift)
  table = 0
  shift = 0
  !$acc parallel loop
  do j = 1, 2
    do i = 1, 3
      a(i, j) = scaled(i)
    end do
    call add_shift(a(:, j), 3)
  end do
  if (any(a(:, 2) /= [2.5, 4.5, 6.5]) .or. scaled(1) /= 0) error stop 'routine'

  deallocate (table)
  allocate (table(5:6))
  !$acc serial copyout(i)
  table = scale
  scale = scaled(6)
  i = side()
  !$acc end serial
  if (scale /= 100 .or. i /= 2 .or. side() /= 1) error stop 'bind'
  !$acc update self(scale)
  if (scale /= 4) error stop 'reallocated'

  call scoped(a)
  if (any(a /= 7) .or. acc_is_present(a)) error stop 'scope'
contains
  subroutine scoped(x)
    real :: x(:, :)
    real, allocatable :: scratch(:, :)
    !$acc declare copyout(x) create(scratch)
    allocate (scratch, mold=x)
    scratch = 0
    !$acc kernels default(none)
    scratch = 7
    x = scratch
    !$acc end kernels
    if (any(x == 7) .or. any(scratch /= 0)) error stop 'declare'
    return
  end subroutine
end program
