! FLAGS: -Wall -Wextra
! COMPILE-ONLY
module store
  implicit none
  private
  public :: shown, api, box, twice
  integer :: shown, counter
  integer :: hidden                      ! WARNING: the private variable 'hidden' is never used
  integer, bind(c) :: seen_by_c
  integer, parameter :: wp = kind(1d0)
  integer, parameter :: spare = 3        ! WARNING: the constant 'spare' is never used
  type box
  contains
    procedure, nopass :: bound
  end type
  interface twice
    module procedure twice_real
  end interface
contains
  subroutine api(n, a, ignored, result)
    use iso_fortran_env, only: output_unit, error_unit ! WARNING: 'error_unit' is imported
    integer, intent(in) :: n, ignored    ! WARNING: the argument 'ignored' is never used
    real(wp), intent(inout) :: a(n)
    integer, intent(out) :: result       ! WARNING: 'result' has INTENT(OUT), but is never set
    integer :: idle                      ! WARNING: the variable 'idle' is never used [-Wunused-variable]
    integer :: hosted, hidden_by_block   ! WARNING: 'hidden_by_block' is never used
    integer :: i
    do 10 i = 1, n
      a(i) = 0
10  continue
20  write (output_unit, 30) counter      ! WARNING: label 20 is never used
30  format (i0)
    block
      integer :: hidden_by_block, lonely ! WARNING: 'lonely' is never used
      hidden_by_block = 1
    end block
    call inner()
  contains
    subroutine inner()
      hosted = 1
    end subroutine
    subroutine orphan()                  ! WARNING: 'orphan' is never called
    end subroutine
  end subroutine
  subroutine bound()
  end subroutine
  real function twice_real(x)
    real, intent(in) :: x
    twice_real = 2*x
  end function
  recursive subroutine only_itself()     ! WARNING: 'only_itself' is never called
    call only_itself()
  end subroutine
end module
