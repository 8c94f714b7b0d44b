! Coindexed reads and writes. Like the other programs here, it is right for any number of images.
! BUILD: -O{0,3}
module data
  implicit none
  type :: box
    integer :: tag = 7
    real, allocatable :: values(:)
    character(:), allocatable :: name
    integer, pointer :: link(:) => null()
  end type
  type :: pair
    integer :: i
    real(8) :: x
  end type
  integer :: initial[*] = 42
contains
  subroutine through_dummy(a, n, image, expected)
    integer, intent(in) :: n, image, expected
    integer :: a(:)[n:*]
    if (a(1)[n + image - 1] /= expected) error stop 20
  end subroutine

  subroutine double(x)
    integer, intent(inout) :: x(:)
    x = 2 * x
  end subroutine
end module

program transfers
  use data
  implicit none
  integer :: me, next, last, i, j
  integer :: grid(6, 5)[*], local(6, 5), cube[2:3, -1:*]
  integer, target :: private(4)
  real(8), allocatable :: line(:)[:], moved(:)[:]
  character(5) :: word[*]
  complex :: z(3)[*]
  type(box) :: b[*], copy
  type(pair) :: pairs(4)[*]

  me = this_image()
  next = mod(me, num_images()) + 1
  last = mod(me + num_images() - 2, num_images()) + 1
  if (initial[next] /= 42) error stop 1
  if (any(this_image(cube) /= [2 + mod(me - 1, 2), (me - 1) / 2 - 1])) error stop 2
  if (image_index(cube, this_image(cube)) /= me .or. any(lcobound(cube) /= [2, -1])) error stop 3

  local = reshape([(i, i = 1, 30)], [6, 5])
  grid = local + 100 * me
  allocate (line(0:9)[*], source=real(me, 8))
  private = me * [1, 2, 3, 4]
  b%values = [(real(i * me), i = 1, me + 2)]
  b%name = repeat('x', me)
  b%link => private
  pairs = [(pair(i * me, 0.5d0 * me), i = 1, 4)]
  z = cmplx(me, -me)
  sync all
  if (any(grid(:, :)[next] /= local + 100 * next)) error stop 4
  if (any(grid(6:1:-2, 2:4)[next] /= local(6:1:-2, 2:4) + 100 * next)) error stop 5
  if (any(grid([5, 1, 3], 2)[next] /= [11, 7, 9] + 100 * next)) error stop 6
  if (sum(line(:)[last]) /= 10 * last) error stop 7
  if (size(b[next]%values) /= next + 2 .or. b[next]%values(2) /= 2 * next) error stop 8
  if (b[next]%name /= repeat('x', next) .or. len(b[next]%name) /= next) error stop 9
  if (any(b[next]%link(2:4:2) /= next * [2, 4])) error stop 10
  if (any(pairs(:)[next]%i /= next * [1, 2, 3, 4]) .or. any(z(:)[next]%im /= -next)) error stop 11
  copy = b[next]
  if (copy%tag /= 7 .or. copy%name /= repeat('x', next) .or. copy%values(3) /= 3 * next) error stop 12
  call through_dummy(grid(3, 2:), 5, next, 9 + 100 * next)
  sync all

  grid(2, :)[next] = -me
  grid(3:5:2, 1)[next] = [1.9, 2.9]
  line(::3)[next] = me + 10
  word[next] = 'ab'
  b[next]%values(1) = -me
  b[next]%link(4) = -me
  call double(grid(6, 2:3)[next])
  sync all
  if (any(grid(2, :) /= -last) .or. any(grid(3:5:2, 1) /= [1, 2]) .or. word /= 'ab') error stop 13
  if (any(line(::3) /= last + 10) .or. line(1) /= me) error stop 14
  if (b%values(1) /= -last .or. private(4) /= -last) error stop 15
  if (any(grid(6, 2:3) /= 2 * ([12, 18] + 100 * me))) error stop 16

  ! An image's own data may overlap what it assigns to.
  line = [(j, j = 0, 9)]
  line(1:)[me] = line(:8)
  if (any(line /= [0, (j, j = 0, 8)])) error stop 17
  call move_alloc(line, moved)
  if (allocated(line) .or. moved(9)[next] /= 8) error stop 18
  deallocate (moved)
  allocate (moved(3000000)[0:*])
  moved(3000000)[next - 1] = me
  sync all
  if (moved(3000000) /= last) error stop 19
end program
