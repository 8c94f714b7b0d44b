! FLAGS: -std=f95
! COMPILE-ONLY
subroutine newer(a, p, z)
  use, intrinsic :: iso_c_binding  ! WARNING: a module's nature needs Fortran 2003
  real, allocatable :: a(:)        ! WARNING: an allocatable argument or result needs Fortran 2003
  real, contiguous, pointer :: p(:) ! WARNING: CONTIGUOUS needs Fortran 2008
  character(:), pointer :: text    ! WARNING: deferred length needs Fortran 2003
  complex :: z
  integer :: block, class(2)
  data class/-1, -2/
  character*4 word                 ! WARNING: CHARACTER* is obsolescent since Fortran 95
  a = (/1, 2/)
  a = [1, 2]                       ! WARNING: an array constructor in brackets needs Fortran 2003
  a = norm2(a)                     ! WARNING: the intrinsic 'norm2' needs Fortran 2008
  a = z%re                         ! WARNING: %RE or %IM needs Fortran 2008
  open (newunit=block, file='x')   ! WARNING: NEWUNIT= needs Fortran 2008
  do concurrent (i=1:2) local(z)   ! WARNING: CONCURRENT needs Fortran 2008
  end do                           ! WARNING@-1: LOCAL locality needs Fortran 2018
  z = tan(z)                       ! WARNING: 'tan' with these arguments needs Fortran 2008
  print '(i0, g0)', 1, 2           ! WARNING: G0 needs Fortran 2008
  print '(i, $)', 1                ! WARNING: I without a width is not standard Fortran
  ! WARNING@-1: the descriptor $ is not
  if (block > 0) stop block        ! WARNING: a stop code that is not constant needs Fortran 2018
  pause                            ! WARNING: PAUSE was deleted in Fortran 95
end subroutine

module relaxed
  use iso_fortran_env, only: output_unit, wide => real64 ! WARNING: REAL64 needs Fortran 2008
  real, parameter :: pi = 4*atan(1.)     ! WARNING: 'atan' in a constant expression needs
  real, parameter :: root = 2**0.5       ! WARNING: a real power in a constant expression
  integer, parameter :: all = sum((/1/)) ! WARNING: 'sum' in a constant expression
  integer, parameter :: old = max(kind(1.), selected_real_kind(9), len_trim('a'))
  type, private :: secret
    integer, private :: i                ! WARNING: an accessibility for one component
  end type
  type(secret) :: shown                  ! WARNING: the private type 'secret' in the public 'shown'
  integer, private :: hidden
  namelist /group/ hidden                ! WARNING: a private member of a public group needs Fortran 2023
end module
