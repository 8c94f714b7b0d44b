! A `kernels` region that calls functions, between its loops and in them, and has a private array.
include 'benchmark.inc'

module gases
  use benchmark, only: dp
  implicit none
  integer, parameter :: species = 4
contains
  pure real(dp) function damping(step)
    !$acc routine seq
    integer, intent(in) :: step
    damping = 1/(1 + 0.1_dp*step)
  end function

  pure real(dp) function pressure(moles, temperature)
    !$acc routine seq
    real(dp), intent(in) :: moles(species), temperature
    pressure = 8.314_dp*temperature*sum(moles)
  end function
end module

program mixture
  use benchmark
  use gases
  implicit none
  real(dp), allocatable :: density(:, :), temperature(:), p(:)
  real(dp) :: moles(species), weight
  integer :: n, step, i, s
  n = sized(10000, 15000000)
  allocate (density(n, species), temperature(n), p(n))
  call fill(density, size(density), 1)
  call fill(temperature, n, 2)
  call fill(p, n, 3)
  !$acc data copyin(density, temperature) copy(p)
  do while (repeating())
    !$acc kernels
    do step = 1, 2
      weight = damping(step)
      !$acc loop independent private(moles)
      do i = 1, n
        do s = 1, species
          moles(s) = density(i, s)*(0.5_dp*s)
        end do
        p(i) = p(i) + weight*(pressure(moles, temperature(i)) - p(i))
      end do
    end do
    !$acc end kernels
  end do
  !$acc end data
  call report(checksum(p, n))
end program
