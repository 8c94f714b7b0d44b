! Many tiny kernels, one after another.
include 'benchmark.inc'

program launches
  use benchmark
  implicit none
  real(dp) :: a(1000)
  integer :: i, k
  call fill(a, size(a), 1)
  !$acc data copy(a)
  do while (repeating())
    do k = 1, sized(5, 1000)
      !$acc parallel loop
      do i = 1, size(a)
        a(i) = a(i) + 1
      end do
    end do
  end do
  !$acc end data
  call report(checksum(a, size(a)))
end program
