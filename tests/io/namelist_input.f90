! WITH: inputs/checks.f90
! VALGRIND
program namelist_input
  use checks
  implicit none
  type :: base
    integer :: id = 0
  end type
  type, extends(base) :: probe
    real :: at(2) = 0
    character(6) :: name = ''
  end type
  type(probe) :: probes(2), saved(2)
  integer :: grid(-1:1, 2) = 0, status
  real(8), allocatable :: levels(:)
  logical :: t = .false., flags(3) = .false.
  complex :: z
  character(80) :: text, message
  namelist /setup/ probes, grid, levels, t, flags, z

  allocate (levels(0:3), source=0d0)
  open (7, status='scratch')
  write (7, '(a)') 'a title', '&other z = 1 /', ' &SETUP ! a comment, with / in it', &
    'probes(1) = 1, 2*0.5, "a/b", Probes(2)%name(2:4) = ''xy', 'z'' probes(2)%at(2)=3', &
    'grid(:,2) = 1, , 3  grid(0,1) = 8 9', 'levels = 2*1d0,', '  2.5 flags = t .true.', &
    't', 't', '= t, z=(1,', '2) $end'
  rewind 7
  read (7, nml=setup)
  call holds(probes(1)%id == 1 .and. all(probes(1)%at == .5) .and. probes(2)%at(2) == 3, 'components')
  call same(probes(1)%name//probes(2)%name, 'a/b    xyz')
  call holds(all([grid] == [0, 8, 9, 1, 0, 3]), 'sections')
  call holds(all(levels == [1d0, 1d0, 2.5d0, 0d0]) .and. all(flags) .and. t .and. z == (1, 2), 'values')

  rewind 7
  write (7, setup)
  saved = probes
  probes = probe()
  levels = -1
  rewind 7
  read (7, setup)
  call holds(all(probes%name == saved%name) .and. levels(2) == 2.5, 'a round trip')
  read (7, setup, iostat=status)
  call holds(status == -1, 'no further group')

  call fails('&setup gird=1 /', "There is no variable 'gird' in namelist 'setup'")
  call fails('&setup grid(2,1)=1 /', "A subscript is out of range for 'grid' in namelist 'setup'")
  call fails('&setup grid=1.5 /', "'grid' in namelist 'setup' needs an integer, but the input has '1.5'")
  call fails('&setup t=2*T /', "Too many values for 't' in namelist 'setup'")
contains
  subroutine fails(input, wanted)
    character(*), intent(in) :: input, wanted
    text = input
    read (text, setup, iostat=status, iomsg=message)
    call holds(status == 5010, input)
    call same(message, wanted)
  end subroutine
end program
