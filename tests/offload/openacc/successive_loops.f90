! On the cores, a gang loop sees what came before it in the region.
! FLAGS: -fopenacc
! ENV: OMP_NUM_THREADS=5
program successive_loops
  integer, parameter :: n = 100000
  integer :: a(n), b(n), step
  !$acc parallel
  a = 0
  do step = 1, 3
    !$acc loop
    do i = 1, n
      b(i) = a(n + 1 - i) + 1
    end do
    !$acc loop
    do i = 1, n
      a(i) = b(n + 1 - i)
    end do
  end do
  !$acc end parallel
  if (any(a /= 3)) error stop
end program
