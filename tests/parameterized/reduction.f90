! A declared reduction or mapper serves every length, and a reduction leaves the lengths alone.
! FLAGS: -fopenmp -fopenacc
! ENV: PYFLANG_DEVICE=sim
module histograms
  type :: histogram(k, n)
    integer, kind :: k
    integer, len :: n
    integer(k) :: bins(n) = 0
    integer :: visits = 0
  end type
  type :: bare(n)
    integer, len :: n
    integer :: bins(n)
  end type
  !$omp declare reduction(+: histogram(4, *), type(histogram(8, *)), bare(*): &
  !$omp omp_out%bins = omp_out%bins + omp_in%bins)
  !$omp declare mapper(histogram(8, *) :: x) map(x%bins) map(to: x%visits)
contains
  subroutine add(b)
    !$acc routine
    type(bare(*)) :: b
    b%bins(b%n) = b%bins(b%n) + 1
  end subroutine
end module

program reduction
  use histograms
  type(histogram(4, :)), allocatable :: h
  type(histogram(8, 2)) :: pair
  type(bare(3)) :: fixed
  type(bare(:)), allocatable :: sized
  allocate (histogram(4, 5) :: h)
  fixed%bins = 0
  sized = fixed
  !$omp parallel do reduction(+: h, pair, fixed, sized)
  do i = 1, 100
    h%bins(mod(i, 5) + 1) = h%bins(mod(i, 5) + 1) + 1
    pair%bins = pair%bins + [1, i]
    call add(fixed)
    call add(sized)
  end do
  if (any(h%bins /= 20) .or. any(pair%bins /= [100, 5050])) error stop 1
  if (any(fixed%bins /= [0, 0, 100]) .or. any(sized%bins /= fixed%bins)) error stop 2
  !$acc parallel loop reduction(+: fixed, sized)
  do i = 1, 100
    call add(fixed)
    call add(sized)
  end do
  if (any(fixed%bins /= [0, 0, 200]) .or. any(sized%bins /= fixed%bins)) error stop 3
  !$omp target map(pair)
  pair%bins = 1
  pair%visits = 1
  !$omp end target
  if (any(pair%bins /= 1) .or. pair%visits /= 0) error stop 4
end program
