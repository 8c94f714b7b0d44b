! Atomic updates that contend for a small array.
include 'benchmark.inc'

program histogram
  use benchmark
  implicit none
  integer, parameter :: bins = 64
  real(dp), allocatable :: x(:)
  integer :: counts(bins), n, i, bin
  n = sized(200000, 100000000)
  allocate (x(n))
  call fill(x, n, 1)
  counts = 0
  !$acc data copyin(x) copy(counts)
  do while (repeating())
    !$acc parallel loop private(bin)
    do i = 1, n
      bin = 1 + int(bins*x(i)**2)
      !$acc atomic update
      counts(bin) = counts(bin) + 1
    end do
  end do
  !$acc end data
  call report(checksum(real(counts, dp), bins))
end program
