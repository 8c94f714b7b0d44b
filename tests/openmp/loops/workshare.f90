! The work is really divided: `whose` tells which thread computed an element.
! BUILD: -O{0,2} -fopenmp={libgomp,libomp}
! ENV: OMP_NUM_THREADS={1,3}
program workshare
  use omp_lib
  implicit none
  integer, parameter :: n = 300
  integer :: a(n), b(n), grid(20, 15), last, total, top, entries, i, j
  integer, allocatable :: grown(:)
  real :: x(n), dot, least
  logical :: found

  last = omp_get_max_threads() - 1
  a = [(i, i = 1, n)]
  x = a
  !$omp parallel workshare
  b = whose(a)
  top = maxval(whose(a))
  forall (i = 1:20, j = 1:15) grid(i, j) = whose(i)
  !$omp end parallel workshare
  if (b(1) /= 0 .or. b(n) /= last .or. top /= last .or. grid(20, 15) /= last) error stop 1

  entries = 0
  !$omp parallel
  !$omp workshare
  entries = entries + 1
  where (a > 1)
    b = whose(a)
  elsewhere
    b = -1
  end where
  top = maxval(whose(a), mask=a > 5)
  a(2:) = a(:n - 1)
  total = sum(a) + count(a > 100)
  dot = dot_product(x, x/x)
  least = minval(x(n:1))
  found = any(x == 250)
  grown = a(::2) - sum(a(:3))
  forall (i = 2:n) x(i) = x(i - 1)
  !$omp atomic
  entries = entries + 1
  !$omp critical
  entries = entries + 1
  !$omp end critical
  !$omp end workshare
  if (entries /= 3 .or. b(1) /= -1 .or. b(n) /= last .or. top /= last) error stop 2
  if (total /= 44851 + 199 .or. dot /= 45150 .or. least /= huge(x) .or. .not. found) error stop 3
  if (size(grown) /= 150 .or. grown(150) /= 294 .or. x(n) /= n - 1) error stop 4
  !$omp end parallel
contains
  elemental integer function whose(element)
    integer, intent(in) :: element
    whose = omp_get_thread_num() + 0*element
  end function
end program
