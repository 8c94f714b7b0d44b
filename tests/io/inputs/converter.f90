! Answers requests of three lines each: what to do and with which kind, a format, and the data.
program converter
  implicit none
  type :: pair
    integer(2) :: n(2)
    character(3) :: s
  end type
  character(20000) :: data, answer
  character(200) :: format
  character(8) :: request
  integer :: kind, status
  integer(16) :: bits
  real(4) :: r4
  real(8) :: r8
  real(10) :: r10
  real(16) :: r16
  type(pair) :: pairs(2)
  complex :: z
  logical :: l
  character(kind=4, len=3) :: wide
  integer :: grid(2, 0:2)
  namelist /g/ pairs, z, l, wide, grid, r8

  do
    read (*, *, iostat=status) request, kind
    if (status /= 0) exit
    read (*, '(a)') format, data
    select case (request)
    case ('write')
      read (data, '(z32)') bits
      if (kind == 4) write (answer, format) transfer(bits, r4)
      if (kind == 8) write (answer, format) transfer(bits, r8)
      if (kind == 10) write (answer, format) transfer(bits, r10)
      if (kind == 16) write (answer, format) transfer(bits, r16)
    case ('read')
      if (kind == 4) read (data, format) r4
      if (kind == 8) read (data, format) r8
      if (kind == 10) read (data, format) r10
      if (kind == 16) read (data, format) r16
      if (kind == 4) write (answer, '(z0)') r4
      if (kind == 8) write (answer, '(z0)') r8
      if (kind == 10) write (answer, '(z0)') r10
      if (kind == 16) write (answer, '(z0)') r16
    case default
      call survive(trim(data))
      write (answer, '(i0)') status
    end select
    print '(a)', trim(answer)
  end do
contains
  subroutine survive(text)
    character(*), intent(in) :: text
    character(:), allocatable :: exact
    exact = text
    open (7, status='scratch', access='stream', form='formatted', encoding='utf-8')
    write (7, '(a)') text
    rewind 7
    select case (request)
    case ('list')
      read (7, *, iostat=status) wide, z, pairs
      read (exact, *, iostat=status) r8, z, l, pairs, r16, wide
    case ('namelist')
      read (7, g, iostat=status)
      read (exact, g, iostat=status)
    case ('check')
      write (answer, format, iostat=status)
    case ('format')
      read (7, format, iostat=status) wide, r4, pairs
      write (answer(:300), format, iostat=status) 1d300, -7, 'text', 1e-40, .true., (0., 1.)
      read (exact, format, iostat=status) r8, grid(1, 1), pairs(1)%s, r10, l
    end select
    close (7)
  end subroutine
end program
