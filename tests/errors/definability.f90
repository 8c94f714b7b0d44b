module guarded
  implicit none
  integer, protected :: version = 1
  integer :: counter
  type :: account
    private
    integer :: balance = 0
  contains
    procedure, private, nopass :: noisy
    generic, private :: sound => noisy
  end type
contains
  subroutine noisy
    version = 2
  end subroutine

  pure integer function sneaky(n)
    integer, intent(in) :: n
    n = 1                           ! ERROR: 'n' has INTENT(IN)
    counter = 1                     ! ERROR: 'sneaky' is pure
    call noisy                      ! ERROR: 'noisy' is not pure
    call random_seed                ! ERROR: 'random_seed' is not pure
    stop                            ! ERROR: STOP is not allowed in pure procedure
    sneaky = 0
  end function

  subroutine through(p, n)
    integer, pointer, intent(in) :: p
    integer, intent(in) :: n
    p = 1
    nullify (p)                     ! ERROR: 'p' has INTENT(IN)
    associate (same => n, sum => n + 1)
      same = 1                      ! ERROR: 'n' has INTENT(IN)
      sum = 1                       ! ERROR: associated with a value
    end associate
  end subroutine
end module

program definability
  use guarded
  implicit none
  type(account) :: mine
  integer :: i

  version = 3                       ! ERROR: PROTECTED outside module 'guarded'
  mine%balance = 1                  ! ERROR: is private
  mine = account(1)                 ! ERROR: is private
  call mine%noisy                   ! ERROR: is private
  call mine%sound                   ! ERROR: is private
  do i = 1, 3
    i = 2                           ! ERROR: the variable of an enclosing loop
    do i = 1, 2                     ! ERROR: the variable of an enclosing loop
    end do
  end do
  do concurrent (i = 1:3)
    call noisy                      ! ERROR: cannot be called in DO CONCURRENT
  end do
end program
