! A declared reduction names a type with its parameters, and serves every length.
! FLAGS: -fopenmp
module histograms
  type :: histogram(k, n)
    integer, kind :: k
    integer, len :: n
    integer(k) :: bins(n) = 0
  end type
  !$omp declare reduction(+: histogram(4, *), type(histogram(8, *)): &
  !$omp omp_out%bins = omp_out%bins + omp_in%bins)
end module

program reduction
  use histograms
  type(histogram(4, :)), allocatable :: h
  type(histogram(8, 2)) :: pair
  allocate (histogram(4, 5) :: h)
  !$omp parallel do reduction(+: h, pair)
  do i = 1, 100
    h%bins(mod(i, 5) + 1) = h%bins(mod(i, 5) + 1) + 1
    pair%bins = pair%bins + [1, i]
  end do
  if (any(h%bins /= 20) .or. any(pair%bins /= [100, 5050])) error stop
end program
