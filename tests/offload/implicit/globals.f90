! FLAGS: -fopenacc -fopenmp
! WITH: inputs/physics.f90
! ENV: PYFLANG_DEVICE={cpu,sim}
! What a callee takes from a module, a common block or its host reaches the device.
program globals
  use physics
  implicit none
  real :: r(8), offset, shift(2)
  integer :: i
  real, external :: shifted
  common /tuning/ offset, shift

  gravity = 2
  table = [(10.*i, i=1, 8)]
  !$acc parallel loop
  do i = 1, 8
    r(i) = weight(i)
    call record(i)
  end do
  if (any(r /= [(12*i, i=1, 8)]) .or. any(seen /= [(i, i=1, 8)])) error stop 1

  ! A copy that is present is the one that counts.
  !$acc data copyin(gravity, table)
  !$acc serial
  gravity = 3
  table(1) = 0
  !$acc end serial
  !$acc serial copyout(r(1:1))
  r(1) = weight(1)
  !$acc end serial
  !$acc end data
  if (r(1) /= 3) error stop 2

  offset = 100
  shift = [1, 2]
  !$omp target teams distribute parallel do
  do i = 1, 8
    r(i) = shifted(i) + shift(1) + from_main()
  end do
  if (any(r /= [(203 + i, i=1, 8)])) error stop 3
  call hosting(8)
contains
  real function from_main()
    from_main = offset
  end function
end

subroutine hosting(n)
  integer :: n, i, calls
  real :: a(n), b(n), factor
  real, allocatable :: c(:)
  factor = 3
  calls = 0
  a = 1
  c = [(i, i=1, n)]
  !$acc parallel loop
  do i = 1, n
    call scale(i)
  end do
  if (any(b /= [(3 + i, i=1, n)])) error stop 4
  !$omp target
  call count()
  !$omp end target
  if (calls /= 1) error stop 5
contains
  subroutine scale(k)
    b(k) = factor*a(k) + added(k)
  end subroutine
  real function added(k)
    added = c(k)
  end function
  subroutine count()
    calls = calls + 1
  end subroutine
end
