! VALGRIND
! BUILD: -O{0,3}
module tracked
  implicit none
  character(:), allocatable :: log
  type :: leaf
    character :: tag = '?'
    integer, allocatable :: payload(:)
  contains
    final :: end_leaf, end_leaves
  end type
  type, extends(leaf) :: branch
    type(leaf) :: inner
    class(leaf), allocatable :: extra
  contains
    final :: end_branch
  end type
contains
  subroutine end_leaf(self)
    type(leaf), intent(inout) :: self
    log = log//self%tag
  end subroutine
  subroutine end_leaves(self)
    type(leaf), intent(inout) :: self(:)
    log = log//'['//achar(48 + size(self))//']'
  end subroutine
  subroutine end_branch(self)
    type(branch), intent(inout) :: self
    log = log//'B'
  end subroutine
  subroutine expect(text)
    character(*), intent(in) :: text
    if (log /= text) error stop 'got '//log//', expected '//text
    log = ''
  end subroutine
  function made(tag) result(new)
    character, intent(in) :: tag
    type(leaf) :: new
    new%tag = tag
    new%payload = [1, 2, 3]
  end function
  subroutine reset(x)
    class(leaf), intent(out) :: x
  end subroutine
end module

program finalization
  use tracked
  implicit none
  integer :: i
  log = ''
  block
    type(branch) :: b
    b%tag = 'p'
    b%inner%tag = 'i'
    allocate (b%extra)
    b%extra%tag = 'e'
  end block
  call expect('Biep')

  block
    type(leaf) :: x, row(3)
    x%tag = 'x'
    x = made('m')
    call expect('xm')
    call reset(x)
    call expect('m')
    if (allocated(x%payload) .or. x%tag /= '?') error stop 1
  end block
  call expect('[3]?')

  ! Every way out of a block ends its variables.
  do i = 1, 3
    block
      class(leaf), allocatable :: x
      allocate (x)
      x%tag = achar(48 + i)
      if (i == 1) cycle
      if (i == 2) go to 10
      exit
    end block
10  continue
  end do
  call expect('123')
  deallocate (log)
end program
