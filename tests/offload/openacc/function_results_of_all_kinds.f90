! `x = f(y)` sets the device's x under a mask, in a structure's components, and for any scalar.
! FLAGS: -fopenacc
! WITH: inputs/scalar_kernel_function.f90
! ENV: PYFLANG_DEVICE={sim,cpu}
module fields
  implicit none
  type field
    integer :: count = 0
    real, allocatable :: v(:)
  end type
  type pair
    type(field), allocatable :: parts(:)
  end type
contains
  function scaled(y, factor) result(r)
    real, intent(in) :: y(:), factor
    type(field) :: r
    allocate (r%v(size(y)))
    r%count = size(y)
    !$acc kernels copyout(r%v)
    r%v = factor*y
    !$acc end kernels
  end function
  function both(y) result(r)
    real, intent(in) :: y(:)
    type(pair) :: r
    allocate (r%parts(2))
    r%parts(1) = scaled(y, 3.0)
    r%parts(2) = scaled(y, 4.0)
  end function
  pure function doubled(y) result(r)
    real, intent(in) :: y(:)
    real :: r(size(y))
    !$acc kernels
    r = 2*y
    !$acc end kernels
  end function
  character(4) function stars(y)
    real, intent(in) :: y(:)
    !$acc serial
    stars = repeat('*', nint(y(3)))
    !$acc end serial
  end function
end module

program function_results_of_all_kinds
  use fields
  implicit none
  real, external :: largest
  real :: y(4), masked(4), rows(4, 3), top
  character(4) :: text
  type(field) :: x, absent
  type(pair) :: nested
  integer :: j
  y = [1, 2, 3, 4]
  masked = 0; rows = 0; top = 0; text = ''
  allocate (x%v(4), source=0.0)
  nested%parts = [x, x]
  !$acc data copyin(y) copy(masked, rows, top, text, x, x%v) &
  !$acc copy(nested, nested%parts, nested%parts(1)%v, nested%parts(2)%v)
  !$acc kernels
  masked = -1; rows = -1
  !$acc end kernels
  where (y > 2) masked = doubled(y)
  forall (j=1:3, j /= 2) rows(:, j) = doubled(y) + j
  top = largest(y, 4)
  text = stars(y)
  x = scaled(y, 5.0)
  absent = scaled(y, 6.0)
  nested = both(y)
  !$acc serial
  x%v(1) = x%v(2) + x%count + nested%parts(2)%v(4)
  !$acc end serial
  !$acc end data
  if (any(masked /= [-1, -1, 6, 8])) error stop 'where'
  if (any(rows /= reshape([2*y + 1, -y/y, 2*y + 3], [4, 3]))) error stop 'forall'
  if (top /= 4) error stop 'external function'
  if (text /= '***') error stop 'string'
  if (any(x%v /= [30, 10, 15, 20]) .or. any(absent%v /= 6*y)) error stop 'components'
  if (any(nested%parts(1)%v /= 3*y) .or. nested%parts(2)%count /= 4) error stop 'nested'
end program
