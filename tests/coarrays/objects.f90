! Coarrays that are components, polymorphic or of deferred length, and objects that own allocations.
module kinds_of_object
  use iso_fortran_env
  implicit none
  type :: shape
    integer :: id = 0
  end type
  type, extends(shape) :: polygon
    real, allocatable :: sides(:)
  end type
  type :: drawing
    class(shape), allocatable :: figure
    class(*), allocatable :: labels(:)
  end type
  type :: field
    real, allocatable :: v(:)[:]
  end type
  type :: link
    integer :: value
    type(link), allocatable :: next
    integer(atomic_int_kind), allocatable :: counts(:)
  end type
contains
  recursive subroutine nest(depth)
    integer, intent(in) :: depth
    type(field) :: f
    allocate (f%v(0:1)[*], source=real(depth * this_image()))
    if (depth > 0) call nest(depth - 1)
    if (f%v(1)[num_images()] /= depth * num_images()) error stop 10
  end subroutine
end module

program objects
  use kinds_of_object
  implicit none
  class(shape), allocatable :: shapes(:)[:]
  character(:), allocatable :: name[:]
  type(link) :: chain[*], copy
  type(drawing) :: d
  type(team_type) :: everyone
  integer :: me, next, n, status
  integer(int64) :: wide

  me = this_image()
  n = num_images()
  next = mod(me, n) + 1
  call nest(3)
  if (allocated(name[1])) error stop 1
  allocate (character(2) :: name[*])
  allocate (shapes(2)[*], source=polygon(me, [1.0 * me]))
  name = 'i' // achar(48 + me)
  allocate (chain%next, chain%counts(-1:1))
  chain%next%value = me
  chain%counts = 0
  sync all
  if (name[next](2:) /= achar(48 + next) .or. any(shapes(:)[next]%id /= next)) error stop 2
  select type (shapes)
  type is (polygon)
    if (shapes(2)[next]%sides(1) /= next) error stop 3
  end select
  copy = chain[next]
  if (copy%next%value /= next .or. lbound(chain[next]%counts, 1) /= -1) error stop 4
  sync all
  call atomic_add(chain[1]%counts(0), 1)
  sync all
  call atomic_ref(wide, chain[1]%counts(0))
  if (wide /= n) error stop 5

  if (me == n) then
    d%figure = polygon(3, [1.0, 2.0])
    d%labels = ['ab', 'cd']
  end if
  call co_broadcast(d, n)
  status = 0
  select type (figure => d%figure)
  type is (polygon)
    status = count(figure%sides == [1, 2])
  end select
  select type (labels => d%labels)
  type is (character(*))
    status = status + count(labels == ['ab', 'cd'])
  end select
  if (status /= 4) error stop 6

  form team (1, everyone, new_index=n + 1 - me)
  if (any(this_image(chain, everyone) /= [n + 1 - me])) error stop 7
  sync images ([1, 1], stat=status)
  if (status == 0) error stop 8
end program
