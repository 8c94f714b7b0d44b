! Constant expressions that must fold, and literals that must round correctly.
program constants
  implicit none
  type :: point
    integer :: id
    real :: at(2) = 0
  end type
  type :: label
    character(3) :: text
  end type
  integer :: i, j
  character(*), parameter :: text = 'abc  '
  type(point), parameter :: points(-1:0) = [point(1, [1.5, 2.5]), point(2)]
  integer, parameter :: lengths(*) = [(len(trim(text(:i))) + len(repeat('x', i)), i = 1, 5)]
  integer, parameter :: triangle(*) = [((j, j = 1, i), i = 1, 3)]
  integer, parameter :: large = sum([(mod(i, 3), i = 1, 30000)])
  integer, parameter :: bits = transfer(transfer(42, .true.), 0)
  integer, parameter :: odd(-2:0, 5:6) = 0, lowers(2) = [(lbound(odd, i), i = 1, 2)]
  type(label), parameter :: labels(2) = [(label(achar(96 + i)), i = 1, 2)]
  real, parameter :: seconds(*) = points%at(2)

  if (any(lengths /= [2, 4, 6, 7, 8]) .or. any(triangle /= [1, 1, 2, 1, 2, 3])) error stop 1
  if (large /= 30000 .or. bits /= 42 .or. any(seconds /= [2.5, 0.0])) error stop 2
  if (any(lowers /= [-2, 5])) error stop 9
  if (transfer(labels, 'six...') /= 'a  b  ') error stop 10
  if (lbound(points, 1) /= -1 .or. lbound(points%id, 1) /= 1 .or. points(0)%id /= 2) error stop 3

  ! Just above the midpoint of two singles, by less than a double can hold.
  if (1.00000005960464477539062500000000001 /= nearest(1.0, 1.0)) error stop 4
  if (transfer(0.1_16, 0_16) /= int(z'3ffb999999999999999999999999999a', 16)) error stop 5
  if (transfer(tiny(1.0_16)/4, 0_16) /= 2_16**110 .or. real(z'3fc00000') /= 1.5) error stop 7
  if (aimag(sqrt((-4.0_16, -0.0_16))) /= -2 .or. sign(1.0, -0.0) /= -1) error stop 8
end program
