! Lists and strings that grow where they are.
! BUILD: -O{0,3}
! VALGRIND
program appending
  implicit none
  type :: string
    character(:), allocatable :: text
  end type
  type :: shelf
    type(string), allocatable :: words(:)
  end type
  integer, allocatable :: a(:)
  character(3), allocatable :: codes(:)
  character(:), allocatable :: s
  character(:, kind=4), allocatable :: wide
  type(shelf), allocatable :: shelves(:)
  integer :: i, none(0)

  allocate (a(-1:0), source=7)
  a = [a, none]
  if (lbound(a, 1) /= -1) error stop 1
  a = [a, a + 1, size(a)]
  if (lbound(a, 1) /= 1 .or. any(a /= [7, 7, 8, 8, 2])) error stop 2
  do i = 1, 200000
    a = [a, a(size(a)) + 1]
  end do
  a = [a, (i, i = 1, a(1))]
  if (size(a) /= 200012 .or. a(200005) /= 200002 .or. a(200012) /= 7) error stop 3
  a = [a(2:3), 0, a(:1)]
  if (any(a /= [7, 8, 0, 7])) error stop 4

  codes = ['abc']
  codes = [character(3) :: codes, 'd', 'efgh']
  if (any(codes /= ['abc', 'd  ', 'efg'])) error stop 5
  codes = [character(2) :: codes, 'xyz']
  if (any(codes /= ['ab', 'd ', 'ef', 'xy'])) error stop 6

  s = ''
  s = s//''
  s = s//'a '
  s = s//trim(s)//s
  if (s /= 'a aa' .or. len(s) /= 5) error stop 7
  do i = 1, 200000
    s = s//s(i:i)
  end do
  if (len(s) /= 200005 .or. s(200001:) /= 'a aa') error stop 8
  wide = 4_'ab'
  wide = wide//wide//4_'c'
  if (wide /= 4_'ababc') error stop 9

  allocate (shelves(2))
  shelves(1)%words = [string('one')]
  do i = 1, 40
    shelves(1)%words = [shelves(1)%words, shelves(1)%words(i), string(repeat('x', i))]
  end do
  shelves(2)%words = [shelves(1)%words, string('last')]
  shelves(1)%words(1)%text = 'changed'
  if (shelves(1)%words(2)%text /= 'one' .or. len(shelves(1)%words(81)%text) /= 40) error stop 10
  if (size(shelves(2)%words) /= 82 .or. shelves(2)%words(1)%text /= 'one') error stop 11
  deallocate (a, codes, s, wide, shelves)
end program
