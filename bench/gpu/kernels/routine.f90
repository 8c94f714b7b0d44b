! A gang loop that calls a `routine vector` with two loops.
include 'benchmark.inc'

module vectors
  use benchmark, only: dp
  implicit none
contains
  subroutine normalize(unit, x, n)
    !$acc routine vector
    integer, intent(in) :: n
    real(dp), intent(out) :: unit(n)
    real(dp), intent(in) :: x(n)
    real(dp) :: squares, factor
    integer :: i
    squares = 0
    !$acc loop vector reduction(+:squares)
    do i = 1, n
      squares = squares + x(i)**2
    end do
    factor = 1/sqrt(squares)
    !$acc loop vector
    do i = 1, n
      unit(i) = factor*x(i)
    end do
  end subroutine
end module

program routine
  use benchmark
  use vectors
  implicit none
  real(dp), allocatable :: a(:, :), b(:, :)
  integer :: m, n, j
  m = sized(1500, 1500)
  n = sized(48, 50000)
  allocate (a(m, n), b(m, n))
  call fill(a, size(a), 1)
  !$acc data copyin(a) copyout(b)
  do while (repeating())
    !$acc parallel loop gang
    do j = 1, n
      call normalize(b(:, j), a(:, j), m)
    end do
  end do
  !$acc end data
  call report(checksum(b, size(b)))
end program
