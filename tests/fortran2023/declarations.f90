! BUILD: -O{0,3}
! WITH: inputs/colours.f90
! VALGRIND
program declarations
  use colours
  implicit none
  integer, parameter :: corner(3) = [2, 3, 4]
  integer, rank(2), parameter :: square = reshape([1, 2, 3, 4], [2, 2])
  real(8) :: cube(corner), shifted(0:corner - 1)
  typeof(cube), rank(rank(cube)), allocatable :: copy
  typeof(cube), rank(0) :: total
  real(8), pointer :: view(:, :)
  real(8), target :: line(6)
  type(colour) :: c, all_colours(3)
  type(code) :: status, codes(2)
  integer :: i, stat, calls = 0
  character(20) :: text

  cube = reshape([(i, i = 1, 24)], shape(cube))
  if (any(ubound(shifted) /= [1, 2, 3]) .or. square(2, 2) /= 4) error stop 1
  allocate (copy(lbound(shifted):ubound(shifted)))
  copy(:, :, :) = cube
  total = copy(@[1, 2], 3)
  if (kind(total) /= 8 .or. total /= 24 .or. cube(@maxloc(cube)) /= 24) error stop 2
  if (any(shape(cube(@[1, 1]:corner(:2):[1, 2], 1)) /= [2, 2])) error stop 3
  cube(@where_to()) = -1
  if (calls /= 1 .or. cube(2, 1, 3) /= -1) error stop 4
  view([0, 1]:[1, 3]) => line
  if (any(ubound(view) /= [1, 3])) error stop 5
  call alike(cube, 'abc', [-1, 0, 1])
  if (twice(4) /= 8) error stop 6

  c = next(red)
  if (c /= green .or. int(c) /= 2 .or. previous(c) >= c .or. huge(c) /= blue) error stop 7
  c = next(blue, stat)
  if (stat == 0 .or. c /= colour(3)) error stop 8
  all_colours = [(colour(i), i = 1, 3)]
  all_colours(:2) = next(all_colours(:2), stat)
  if (stat /= 0 .or. count(all_colours == blue) /= 2) error stop 9
  select case (c)
  case (red:green)
    error stop 10
  case (blue)
    write (text, '(i0, 1x, i0)') c, code(fatal)
  end select
  read (text, '(i1)') all_colours(1)
  if (text /= '3 16' .or. all_colours(1) /= blue) error stop 11
  read (text(3:), '(i2)', iostat=stat) c
  if (stat == 0) error stop 14
  status = warning
  codes = [fine, fatal]
  if (status /= 5 .or. status <= code(fine) .or. any(int(codes) /= [4, 16])) error stop 12
  select case (status)
  case (fine, fatal)
    error stop 13
  end select
contains
  function where_to()
    integer :: where_to(3)
    calls = calls + 1
    where_to = [2, 1, 3]
  end function
  subroutine alike(a, word, first)
    integer :: first(3)
    real(8) :: a(first:)
    character(*) :: word
    typeof(word) :: echo
    typeof(a) :: work(lbound(a):ubound(a)), flat(shape(a))
    classof(held), allocatable :: anything
    anything = holder(3)
    if (len(echo) /= 3 .or. any(lbound(work) /= first) .or. size(flat) /= 24) error stop 20
  end subroutine
end program
