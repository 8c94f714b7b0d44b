! The extensions and choices that docs/language.md describes.
program extensions
  implicit none
  integer :: early(n), i, table(3), word, grid(2, 2), corner
  integer, parameter :: n = 2
  integer, allocatable :: heap(:)
  logical :: flag
  real :: x
  character(3) :: padded(2)
  equivalence (grid(4), corner)
  data word /'abcd'/
  data table /1, 2/  ! WARNING: more objects than values

  if (size(early) /= 2 .or. table(3) /= 0 .or. word /= transfer('abcd', 0)) error stop 1
  grid(2, 2) = z'10' + 1
  if (corner /= 17) error stop 2
  i = 6
  if ((i .and. 3) /= 2) error stop 3  ! WARNING: bit by bit
  flag = i  ! WARNING: is an extension
  i = flag  ! WARNING: is an extension
  if (i /= 1 .or. (flag /= .true.)) error stop 4  ! WARNING: should be compared with .neqv.
  if (kind(3000000000) /= 8) error stop 5  ! WARNING: given kind 8
  padded = ['a', 'bcd']  ! WARNING: differ in length
  if (padded(2) /= 'bcd' .or. table(2.9) /= 2) error stop 6  ! WARNING: a real subscript
  i = 0
  do x = 0.5, 2.0, 0.5  ! WARNING: a deleted feature
    i = i + 1
  end do
  if (i /= 4) error stop 7
  deallocate (heap, stat=i)
  if (i /= 1) error stop 8
  allocate (heap(2_8**58), stat=i)
  if (i /= 5020) error stop 9
  allocate (heap(1))
  allocate (heap(1), stat=i)
  if (i /= 5014) error stop 10
  goto 10  ! WARNING: branches into the construct
  if (i < 0) then
    error stop 11
10  i = 0
  end if
  if (i /= 0) error stop 12
end
