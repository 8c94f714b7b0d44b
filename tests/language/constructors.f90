! Array and structure constructors, and parts of named constants.
! VALGRIND
program constructors
  implicit none
  type :: base
    integer :: id = 7
    character(3) :: tag = 'abc'
  end type
  type, extends(base) :: record
    real :: weights(2) = 1
    integer, allocatable :: list(:)
    integer, pointer :: link => null()
  end type
  integer, parameter :: primes(0:3) = [2, 3, 5, 7]
  type(base), parameter :: table(2) = [base(1, 'one'), base(2, 'two')]
  character(*), parameter :: digits = '0123456789'
  integer, target :: t = 5
  integer, allocatable :: a(:)
  type(record) :: r
  integer :: i, j, n
  character(5) :: s = 'hello'

  i = 99
  n = 3
  a = [0, ((10 * i + j, j = 1, i), i = 1, n), primes(n:2:-1)]
  if (any(a /= [0, 11, 21, 22, 31, 32, 33, 7, 5]) .or. i /= 99) error stop 1
  if (size([(i, i = n, 1)]) /= 0 .or. size([integer ::]) /= 0) error stop 2
  if (any([real :: 1, 2.5d0, n] /= [1.0, 2.5, 3.0])) error stop 3
  if (any([character(n) :: s, 'a'] /= ['hel', 'a  '])) error stop 4
  if (any([(s(i:i + 1), i = 1, n)] /= ['he', 'el', 'll'])) error stop 5
  a = primes
  deallocate (a)
  a = primes
  if (lbound(a, 1) /= 0 .or. ubound(primes, 1) /= 3 .or. lbound(primes + 0, 1) /= 1) error stop 6
  if (primes(n) /= 7 .or. table(n - 1)%tag(2:) /= 'wo' .or. digits(n:n) /= '2') error stop 7
  if (sum(table%id) /= 3 .or. 'xyz'(n:) /= 'z' .or. any(primes([n, 0]) /= [7, 2])) error stop 8

  r = record()
  if (r%id /= 7 .or. allocated(r%list) .or. associated(r%link)) error stop 9
  r = record(n, s, 2, [1, n], t)
  if (r%tag /= 'hel' .or. any(r%weights /= 2) .or. r%list(2) /= 3 .or. r%link /= 5) error stop 10
  r = record(base=table(2), list=r%list + 1)
  if (r%base%id /= 2 .or. any(r%list /= [2, 4])) error stop 11
  r = record(tag='z', list=null())
  if (r%id /= 7 .or. r%tag /= 'z' .or. allocated(r%list)) error stop 12
  deallocate (a)
end program
