! WITH: inputs/checks.f90
! VALGRIND
! Defined input and output, bound to a type or through a generic interface.
module bags
  implicit none
  type :: bag
    integer, allocatable :: items(:)
  contains
    procedure :: show, scan
    generic :: write(formatted) => show
    generic :: read(formatted) => scan
  end type
  type, extends(bag) :: sealed
  contains
    procedure :: show => hide
  end type
  type :: shelf
    integer :: row
    type(bag) :: left
  end type
  interface write(unformatted)
    module procedure save
  end interface
contains
  subroutine show(self, unit, iotype, values, iostat, iomsg)
    class(bag), intent(in) :: self
    integer, intent(in) :: unit, values(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    write (unit, '(a,*(:,1x,i0))', iostat=iostat, iomsg=iomsg) iotype, values, self%items
  end subroutine

  subroutine hide(self, unit, iotype, values, iostat, iomsg)
    class(sealed), intent(in) :: self
    integer, intent(in) :: unit, values(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    iostat = 42
    iomsg = 'sealed'
  end subroutine

  subroutine scan(self, unit, iotype, values, iostat, iomsg)
    class(bag), intent(inout) :: self
    integer, intent(in) :: unit, values(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    read (unit, *, iostat=iostat, iomsg=iomsg) self%items
  end subroutine

  subroutine save(self, unit, iostat, iomsg)
    class(bag), intent(in) :: self
    integer, intent(in) :: unit
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    write (unit, iostat=iostat, iomsg=iomsg) size(self%items), self%items
  end subroutine
end module

program defined
  use checks
  use bags
  implicit none
  type(shelf) :: s
  type(bag) :: b
  class(bag), allocatable :: any
  character(60) :: text, message
  integer :: status, numbers(5)
  namelist /group/ b, status

  b%items = [1, 2]
  s = shelf(7, b)
  write (text, '(i1,1x,dt"x"(3,-4),a)') s, '!'
  call same(text, '7 DTx 3 -4 1 2!')
  write (text, *) b, 'end'
  call same(text, ' LISTDIRECTED 1 2 end')
  text = '5, 6, 7 8'
  read (text, *) s, status
  call holds(s%row == 5 .and. all(s%left%items == [6, 7]) .and. status == 8, 'list input')
  text = '&group b=3,4, status=9/'
  read (text, group)
  call holds(all(b%items == [3, 4]) .and. status == 9, 'namelist input')
  allocate (sealed :: any)
  write (text, *, iostat=status, iomsg=message) any
  call holds(status == 42 .and. message == 'sealed', 'an overriding binding')
  open (7, status='scratch', form='unformatted')
  write (7) 0, b, 9
  rewind 7
  read (7) numbers
  call holds(all(numbers == [0, 2, 3, 4, 9]), 'one record')
end program
