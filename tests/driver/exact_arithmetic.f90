! BUILD: -O3 -march=native -ffp-contract=off -fno-associative-math
! BUILD: -Ofast -march=native -ffp-contract=off -fno-associative-math -fopenmp-simd
program exact_arithmetic
  implicit none
  real, volatile :: near_one = 1 + 2.0**(-13)
  real :: x, terms(1000), total
  integer :: i
  x = near_one
  if (x * x - (1 + 2.0**(-12)) /= 0) error stop 1
  terms = x
  terms(1) = 2.0**26
  total = 0
  !$omp simd reduction(+: total)
  do i = 1, size(terms)
    total = total + terms(i)
  end do
  if (sum(terms) /= terms(1) .or. total /= terms(1)) error stop 2
end program
