! `x = f(y)` sets the device's x too, if f computes there.
! FLAGS: -fopenacc -fopenmp
! WITH: inputs/kernel_functions.f90
! ENV: PYFLANG_DEVICE=sim
program function_results
  use kernel_functions
  implicit none
  interface
    function halved(y)
      real, intent(in) :: y(8)
      real :: halved(8)
    end function
  end interface
  procedure(halved) :: on_host
  type holder
    real :: v(8)
  end type
  type(holder) :: h
  real :: x(8), y(8), rows(4, 8), untouched(8), scalar
  real, allocatable :: heap(:)
  integer :: i
  y = [(2*i, i=1, 8)]
  x = 0; rows = 0; h%v = 0; untouched = 0; scalar = 0
  allocate (heap(8), source=0.0)
  !$acc data copyin(y) copy(x, rows, heap, h, untouched, scalar)
  !$acc kernels
  rows = -1
  !$acc end kernels
  x = doubled(y)
  rows(2, :) = 1 + halved(y)
  rows(3, [8, 1]) = doubled(y(1:2))
  heap = allocated_sum(doubled(y), y)
  h%v = tripled(y)
  untouched = on_host(y)
  scalar = total(y)
  !$acc end data
  if (any(x /= 2*y)) error stop 'whole array'
  if (any(rows(2, :) /= 1 + y/2) .or. any(rows([1, 4], :) /= -1)) error stop 'section'
  if (any(rows(3, :) /= [8, -1, -1, -1, -1, -1, -1, 4])) error stop 'vector subscript'
  if (any(heap /= 3*y)) error stop 'allocatable'
  if (any(h%v /= 3*y)) error stop 'OpenMP, in another file'
  if (any(untouched /= 0)) error stop 'a function that runs on the host'
  if (scalar /= 72) error stop 'scalar'

  !$omp target data map(to: y) map(from: x)
  x = tripled(y)
  !$omp end target data
  if (any(x /= 3*y)) error stop 'target data'
contains
  real function total(y)
    real, intent(in) :: y(:)
    integer :: i
    total = 0
    !$acc parallel loop reduction(+: total)
    do i = 1, size(y)
      total = total + y(i)
    end do
  end function
  function doubled(y) result(r)
    real, intent(in) :: y(:)
    real :: r(size(y))
    !$acc kernels
    r = 2*y
    !$acc end kernels
  end function
  function allocated_sum(p, q) result(r)
    real, intent(in) :: p(:), q(:)
    real, allocatable :: r(:)
    allocate (r(size(p)))
    call add(r, p, q)
  end function
  subroutine add(r, p, q)
    real :: r(:), p(:), q(:)
    !$acc kernels
    r = p + q
    !$acc end kernels
  end subroutine
end program
