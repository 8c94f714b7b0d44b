! Each run-time check names what went wrong, and where.
! FLAGS: -fcheck=all
! NO-WARNINGS
program checks
  implicit none
  character(200) :: self
  character(20) :: which
  integer, allocatable :: a(:), b(:)
  integer, pointer :: p => null()
  integer :: n, i
  character(4) :: text
  n = 3
  allocate (a(n), b(0:n))
  call get_command_argument(1, which)
  select case (which)
  case ('index'); a(n + 1) = 0
  case ('section'); print *, b(-1:n)
  case ('substring'); text(n:n + 2) = ''
  case ('operands'); print *, a + b
  case ('sides'); a(:) = b
  case ('pointer'); n = p + 1
  case ('twice'); allocate (a(2))
  case ('step')
    do i = 1, 2, n - 3
    end do
  case default
    call expect('index', "checks.f90:16:19: error: index 4 of dimension 1 of 'a' is outside its bounds 1:3")
    call expect('section', "index -1 of dimension 1 of 'b' is outside its bounds 0:3")
    call expect('substring', "index 5 of a substring of 'text' is outside its bounds 1:4")
    call expect('operands', 'the operands differ in the size of dimension 1: 3 and 4')
    call expect('sides', 'the two sides of the assignment differ')
    call expect('pointer', "'p' is not associated")
    call expect('twice', "'a' is already allocated")
    call expect('step', 'the step of the loop is zero')
  end select
contains
  subroutine expect(argument, message)
    character(*), intent(in) :: argument, message
    character(1000) :: said
    integer :: status, unit
    call get_command_argument(0, self)
    call execute_command_line(trim(self)//' '//argument//' 2> said', exitstat=status)
    open (newunit=unit, file='said')
    read (unit, '(a)') said
    close (unit)
    if (status /= 2 .or. index(said, message) == 0) error stop argument//': '//trim(said)
  end subroutine
end program
! NO-EMULATOR: it starts itself through the shell
