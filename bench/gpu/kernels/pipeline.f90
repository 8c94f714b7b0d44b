! Slabs go up, are worked on and come back on three queues, so that copies overlap with kernels.
include 'benchmark.inc'

program pipeline
  use benchmark
  implicit none
  real(dp), allocatable :: a(:, :)
  real(dp) :: x
  integer :: n, slabs, slab, queue, i, k
  n = sized(2000, 1000000)
  slabs = sized(6, 24)
  allocate (a(n, slabs))
  call fill(a, size(a), 1)
  !$acc data create(a)
  do while (repeating())
    do slab = 1, slabs
      queue = mod(slab, 3) + 1
      !$acc update device(a(:, slab)) async(queue)
      !$acc parallel loop private(x) async(queue)
      do i = 1, n
        x = a(i, slab)
        do k = 1, 40
          x = 0.99_dp*x + 0.005_dp*x*x
        end do
        a(i, slab) = x
      end do
      !$acc update self(a(:, slab)) async(queue)
    end do
    !$acc wait
  end do
  !$acc end data
  call report(checksum(a, size(a)))
end program
