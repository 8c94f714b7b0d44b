! What the programs share; benchmark.cuh is the same for CUDA. With the argument `small`, a program
! runs once at a size that suits the emulator. It prints its best time, its first, and a checksum.
module benchmark
  use iso_fortran_env, only: dp => real64, int64
  implicit none
  private
  public :: dp, sized, fill, checksum, repeating, report
  integer :: runs = 0
  integer(int64) :: started
  real(dp) :: best = huge(1.0_dp), first
contains
  integer function sized(small, large)
    integer, intent(in) :: small, large
    sized = merge(small, large, command_argument_count() > 0)
  end function

  ! Numbers in (0, 1), in the order of storage.
  subroutine fill(a, n, seed)
    integer, intent(in) :: n, seed
    real(dp), intent(out) :: a(0:n - 1)
    integer(int64) :: i
    do i = 0, n - 1
      a(i) = (mod(i*7919 + seed*104729, 10007_int64) + 0.5_dp)/10007
    end do
  end subroutine

  ! It depends on where each value is.
  real(dp) function checksum(a, n)
    integer, intent(in) :: n
    real(dp), intent(in) :: a(0:n - 1)
    integer :: i
    checksum = 0
    do i = 0, n - 1
      checksum = checksum + a(i)*(1 + mod(i, 7))
    end do
  end function

  ! The condition of the loop that is timed.
  logical function repeating()
    integer(int64) :: now, rate
    call system_clock(now, rate)
    if (runs > 0) best = min(best, real(now - started, dp)/rate)
    if (runs == 1) first = best
    runs = runs + 1
    repeating = runs <= sized(1, 10)
    call system_clock(started)
  end function

  subroutine report(total)
    real(dp), intent(in) :: total
    print '(2es13.5, es23.14)', best, first, total
  end subroutine
end module
