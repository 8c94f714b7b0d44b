real function largest(y, n)
  integer :: n, i
  real :: y(n)
  largest = 0
  !$acc parallel loop reduction(max: largest)
  do i = 1, n
    largest = max(largest, y(i))
  end do
end function
