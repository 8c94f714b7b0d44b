! Lengths that only run time knows are found without evaluating anything twice.
! WITH: inputs/computed_lengths.f90
! STDERR: the result of 'stars' is longer than its caller declares
! EXIT: 2
program computed_lengths
  use padding
  implicit none
  character(3) :: words(2) = ['abc', 'def']
  character(:), allocatable :: list(:), none(:)
  character(5), external :: stars
  integer :: i, n
  n = 0
  if (len(padded(words(1:n))) /= 8 .or. calls /= 0) error stop 1
  list = padded(words(1:n))
  if (len(list) /= 8 .or. size(list) /= 0 .or. calls /= 0) error stop 2
  list = padded(words) // '.'
  if (len(list) /= 9 .or. list(2) /= 'defdef  .' .or. calls /= 2) error stop 3
  list = padded(padded(words))
  if (len(list) /= 18 .or. calls /= 6) error stop 4

  calls = 0
  list = [(padded(words(i)), i = 1, 2)]
  if (any(list /= ['abcabc', 'defdef']) .or. len(list) /= 8 .or. calls /= 2) error stop 5
  list = [((padded(words(i)), i = 1, n), n = 0, 1), padded('xyz')]
  if (any(list /= ['abcabc', 'xyzxyz']) .or. calls /= 4) error stop 6
  allocate (character(7) :: none(0))
  if (len([(none(i), i = 1, size(none))]) /= 7) error stop 7
  list = [(padded(none(i)), i = 1, size(none))]
  if (size(list) /= 0 .or. calls /= 4) error stop 8

  if (stars(3) // '.' /= '***  .') error stop 9
  print *, stars(6)
end program
