! Results are followed into the components of elements, and past calls of routines.
! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE=sim PYFLANG_TRACE=stale
! NO-GPU: stale data is found only on sim
! STDERR: 'rows%values' leaves the device with results that never reached the host
! STDERR: 'points' leaves the device with results that never reached the host
! STDERR: 'factor' gets results here that never reach the host
module stale_factors
  real :: factor = 2
  !$acc declare copyin(factor)
contains
  real function scaled(x)
    !$acc routine
    scaled = factor*x
  end function
end module

program stale_results
  use stale_factors
  type row
    real, allocatable :: values(:)
  end type
  type point
    real :: x = 0, y = 0
  end type
  type(row) :: rows(1)
  type(point) :: points(4)
  allocate (rows(1)%values(3), source=0.0)
  !$acc data copyin(rows, points)
  !$acc data copyin(rows(1)%values)
  !$acc serial
  rows(1)%values(:) = 1
  points(2)%x = 1
  factor = scaled(3.0)
  !$acc end serial
  !$acc end data
  !$acc end data
end program
