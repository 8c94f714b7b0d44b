module checks
  implicit none
contains
  subroutine same(got, wanted)
    character(*), intent(in) :: got, wanted
    if (got == wanted) return
    print '(5a)', 'got [', trim(got), '], wanted [', wanted, ']'
    error stop
  end subroutine

  subroutine holds(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop what
  end subroutine

  subroutine make_file(name, bytes)
    character(*), intent(in) :: name, bytes
    integer :: unit
    open (newunit=unit, file=name, access='stream', status='replace')
    write (unit) bytes
    close (unit)
  end subroutine

  function contents(name) result(bytes)
    character(*), intent(in) :: name
    character(:), allocatable :: bytes
    integer :: unit, length
    open (newunit=unit, file=name, access='stream', status='old', action='read')
    inquire (unit, size=length)
    allocate (character(length) :: bytes)
    read (unit) bytes
    close (unit)
  end function
end module
