! Contiguous arrays of several dimensions go through one loop; parts of them must not.
! BUILD: -O3 -fopenmp
program whole_arrays
  implicit none
  integer, allocatable :: a(:, :), b(:, :)
  integer :: i, total

  a = reshape([(i, i = 1, 3000)], [3, 1000])
  allocate (b(0:2, -4:995), source=2*a)
  !$omp parallel workshare
  b = b - a
  total = sum(a + b)
  !$omp end parallel workshare
  if (total /= 3000*3001) error stop 1
  if (count(a(:, 2:3) + 1 > b(:, -3:-2)) /= 6 .or. sum(a(:2, :2) + 1) /= 16) error stop 2
  call subtract(b, a)
  if (any(b /= 0)) error stop 3
  call subtract(b(:1, :), a(2:, :))
  call subtract(b(:, 995:995), a(3:1:-1, :1))
  if (any(b(:, -4) /= [-2, -3, 0]) .or. any(b(:, 995) /= [-3002, -3002, -1])) error stop 4
  forall (i=2:1000, mod(i, 2) == 0) a(:, i) = a(:, i - 1) + a(:, 1002 - i)
  if (a(1, 2) /= 2999 .or. a(1, 1000) /= 2999 .or. a(1, 3) /= 7) error stop 5
contains
  subroutine subtract(x, y)
    integer, intent(inout) :: x(:, :)
    integer, intent(in) :: y(:, :)
    x = x - abs(y)
  end subroutine
end program
