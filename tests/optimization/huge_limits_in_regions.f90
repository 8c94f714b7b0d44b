! HUGE as "no limit" does not overflow a transformed loop's bounds in a parallel region either.
! BUILD: -O3 -fopenmp
program huge_limits_in_regions
  implicit none
  real :: a(100), b(100)
  integer(8), volatile :: most = huge(1_8), least = -huge(1_8) - 1
  a = 0
  b = 1
  call add(a, b, 100_8, most, least)
  if (any(a /= 4)) error stop
contains
  subroutine add(a, b, n, high, low)
    integer(8), value :: n, high, low
    real, intent(inout) :: a(n), b(n)
    integer(8) :: i
    !$omp parallel do
    do i = 1, n
      a(i) = a(i) + b(max(i, low)) + b(min(i, high))
    end do
    !$omp parallel firstprivate(high)
    if (n > 1000) high = n
    !$omp do
    do i = 1, n
      a(i) = a(i) + b(max(i, low)) + b(min(i, high))
    end do
    !$omp end parallel
  end subroutine
end program
