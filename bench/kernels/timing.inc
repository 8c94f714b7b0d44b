! Prints a kernel's name, its best time of three in seconds, and its checksum.
module timing
  use iso_fortran_env, only: dp => real64, int64
  implicit none
  abstract interface
    function kernel() result(checksum)
      import :: dp
      real(dp) :: checksum
    end function
  end interface
  type, private :: holder
    procedure(kernel), pointer, nopass :: run
  end type
contains
  subroutine measure(name, run)
    character(*), intent(in) :: name
    procedure(kernel) :: run
    integer(int64) :: started, now, rate
    real(dp) :: best, checksum
    integer :: repeat
    character(40) :: only
    type(holder), volatile :: hidden  ! or a compiler may drop the calls whose results are not used
    hidden%run => run
    call get_command_argument(1, only)
    if (only /= '' .and. only /= name) return
    best = huge(best)
    do repeat = 1, 3
      call system_clock(started)
      checksum = hidden%run()
      call system_clock(now, rate)
      best = min(best, real(now - started, dp)/rate)
    end do
    print '(a, 1x, es12.5, 1x, es22.14)', name, best, checksum
  end subroutine

  ! The same numbers in (0, 1) from every compiler.
  function next_random(state) result(x)
    integer(int64), intent(inout) :: state
    real(dp) :: x
    state = mod(state*48271, 2147483647_int64)
    x = real(state, dp)/2147483647
  end function
end module
