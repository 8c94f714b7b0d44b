module types
  use iso_fortran_env
  use iso_c_binding
  type :: node
    integer, pointer :: p
    integer, allocatable :: a(:)
    procedure(), pointer, nopass :: action
  end type
  type :: poly
    class(node), allocatable :: inner
  end type
end module

subroutine declarations(n)
  use types
  integer :: local[*]                 ! ERROR: must be allocatable, saved or a dummy argument
  integer, save :: bounded[2]         ! ERROR: the last upper cobound must be '*'
  integer, allocatable :: fixed[*]    ! ERROR: it has ':' for each codimension
  type(c_ptr), save :: address[*]     ! ERROR: cannot have the type c_ptr
  type(lock_type), save :: lone       ! ERROR: so it must be a coarray
  integer, save :: empty[2:1, *]      ! ERROR: less than the lower
end subroutine

subroutine references()
  use types
  integer, save :: a(3)[2, *], plain
  integer, save, target :: t[*]
  integer, pointer :: p
  type(node), save :: x[*], y
  type(poly), save :: w[*]
  type(c_ptr) :: address
  plain = plain[1]                    ! ERROR: is not a coarray
  plain = a(1)[1]                     ! ERROR: has corank 2, but is given 1 cosubscript
  plain = t[1, teem=1]                ! ERROR: did you mean 'team'?
  x[1] = y                            ! ERROR: it is coindexed and has an allocatable component
  p => t[1]                           ! ERROR: coindexed
  x[1]%p => t                         ! ERROR: cannot be associated from here
  y = node(x[1]%p, null(), null())    ! ERROR: coindexed
  nullify (x[1]%p)                    ! ERROR: cannot be associated from here
  allocate (x[1]%a(2))                ! ERROR: only its own image
  deallocate (x[1]%a)                 ! ERROR: only its own image
  call x[1]%action()                  ! ERROR: a procedure pointer of another image
  address = c_loc(t[1])               ! ERROR: must be a pointer or a target
  call needs_coarray(plain)           ! ERROR: must be a coarray
  call co_sum(t[1])                   ! ERROR: cannot be coindexed
  call atomic_add(plain, 1)           ! ERROR: must be a coarray or coindexed
  select type (z => w[1]%inner)       ! ERROR: coindexed
  end select
  associate (z => t[1])               ! ERROR: a selector cannot be coindexed
  end associate
contains
  subroutine needs_coarray(c)
    integer :: c[*]
  end subroutine
end subroutine

subroutine control()
  use types
  integer, allocatable :: a[:]
  type(event_type), save :: e[*]
  allocate (a)                        ! ERROR: has corank 1, but is given cobounds for corank 0
  event wait (e[1])                   ! ERROR: cannot be coindexed
  do
    critical
      sync all                        ! ERROR: SYNC ALL is not allowed in CRITICAL
      deallocate (a)                  ! ERROR: is not allowed in CRITICAL
      exit                            ! ERROR: a branch cannot leave CRITICAL
    end critical
  end do
  do concurrent (i = 1:2)
    sync memory                       ! ERROR: SYNC MEMORY is not allowed in
  end do
end subroutine
