type :: box
  real, allocatable :: data(:)
end type
integer :: which
real, allocatable :: a(:), s
logical, pointer :: flag => null()
type(box) :: b
read (*, *) which
select case (which)
case (1); print *, size(a) ! 1: 'a' is not allocated
case (2); print *, a ! 2: 'a' is not allocated
case (3); print *, maxval(b%data) ! 3: 'b%data' is not allocated
case (4); if (flag) stop ! 4: 'flag' is not associated
case (5); call random_number(a) ! 5: 'a' is not allocated
case (6); call take(.true.)
case (7); print *, sqrt(s) ! 7: 's' is not allocated
case default
  call take(.false., s)
  call move_alloc(a, b%data)
  if (allocated(a) .or. associated(flag) .or. storage_size(a) /= 32) error stop
end select
contains
subroutine take(always, x)
  logical :: always
  real, optional :: x
  if (always .or. present(x)) print *, x ! 6: 'x' is not present
end subroutine
end
