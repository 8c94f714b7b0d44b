! Each mistake gets one message, and the statements after it are still checked.
module declarations
  real, allocatble :: a(:)          ! ERROR: did you mean 'allocatable'?
  real save :: b                    ! ERROR: expected a comma before this attribute
  integer i = 1                     ! ERROR: needs '::'
  integer :: j
  implicit none                     ! ERROR: IMPLICIT must come before the declarations
  type matrix(2)                    ! ERROR: expected the name of a type parameter
    real :: x
  end type
  j = 1                             ! ERROR: cannot stand in MODULE 'declarations'
  subroutine early                  ! ERROR: expected CONTAINS before this subroutine
  end subroutine
end module

subroutine statements(a, b)
  x = (a + b                        ! ERROR: this '(' is never closed
  x = a + b)                        ! ERROR: this ')' closes nothing
  x = a b                           ! ERROR: or an operator, not 'b'
  x = z'12g'                        ! ERROR: '12g' is not a number in base 16
  if (a = b) x = 1                  ! ERROR: compare with '=='
  prnt *, x                         ! ERROR: did you mean 'print'?
  solve(x)                          ! ERROR: a subroutine is called with 'call'
  x = 1
  integer late                      ! ERROR: cannot follow an executable statement
end subroutine other                ! ERROR: expected 'statements' here

subroutine constructs(p)
  if (p then                        ! ERROR: not 'then'
  else
  end if
  do i = 1, 2
    if (p) then                     ! ERROR: this IF has no END IF
  end do
  outer: do
  end do                            ! ERROR: expected the name 'outer'
  select case (i)
  case 1                            ! ERROR: expected '('
    x = 1
  end select
  where (a >)                       ! ERROR: expected an expression
  end where
  else                              ! ERROR: this ELSE belongs to no IF
  do 10 i = 1, 2                    ! ERROR: has no statement labelled 10
end subroutine
