type :: node
  integer :: value = 0
  type(node), pointer :: next => null()
end type
integer :: which
real, pointer :: p(:), q(:), s
real, allocatable, target :: a(:)
type(node), pointer :: head, second
read (*, *) which
allocate (p(4), a(3), head, second)
p = 1
q => p(2:)
head%next => second
select case (which)
case (1); deallocate (p); allocate (p(4)); q(1) = 2 ! 1: 'q' is dangling: its target was deallocated at
case (2); deallocate (p); deallocate (q) ! 2: 'q' is dangling
case (3); call point_at_local(); print *, s ! 3: has gone out of scope
case (4); q => a; a = [1., 2., 3., 4.]; print *, sum(q) ! 4: 'q' is dangling
case (5); deallocate (second); print *, head%next%value ! 5: 'head%next' is dangling
case (6); deallocate (second); print *, associated(head%next) ! 6: 'head%next' is dangling
case default
  call point_at_local()
  s => q(1)
  deallocate (a, second)
  nullify (head%next)
  if (s /= 1 .or. associated(head%next)) error stop
end select
contains
subroutine point_at_local()
  real, target :: local
  local = 1
  s => local
end subroutine
end
