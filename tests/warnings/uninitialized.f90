! BUILD: -Wall -O{0,2}
! COMPILE-ONLY
subroutine mistakes(n, a, out)
  implicit none
  integer, intent(in) :: n
  real, intent(in) :: a(n)
  real, intent(out) :: out
  real :: total, scale, work(3), fine
  real, allocatable :: heap(:)
  real, pointer :: p
  integer :: i, k, picked
  do i = 1, n
    total = total + a(i)     ! WARNING: 'total' is used before it is set [-Wuninitialized]
  end do
  if (n > 3) scale = 2
  print *, scale             ! WARNING: 'scale' may be used before it is set [-Wmaybe-uninitialized]
  print *, work(2)           ! WARNING: 'work' is used before
  print *, a(k)              ! WARNING: 'k' is used before
  allocate (heap(n))
  print *, sum(heap)         ! WARNING: 'heap' is used before
  if (associated(p)) return  ! WARNING: 'p' is used before
  select case (size(a))
  case (1); picked = 1
  case (2); picked = 2
  end select
  fine = picked              ! WARNING: 'picked' may be used
  out = out + fine           ! WARNING: 'out' is used before
end subroutine

integer function sign_of(x)  ! WARNING: 'sign_of' may return without setting its result
  if (x > 0) sign_of = 1
end function

subroutine idioms(n, a, debug)
  implicit none
  integer, intent(in) :: n
  real, intent(in) :: a(n)
  logical, intent(in) :: debug
  real :: start, last, previous, both, filled, typed, viewed(2), mold
  real, target :: aliased
  real, pointer :: p
  integer :: i, at, tries, saved
  logical :: found
  character(:), allocatable :: text
  allocate (character(0) :: text)
  text = text//'a'
  if (debug) call cpu_time(start)
  do i = 1, n
    if (i > 1) print *, previous
    previous = a(i)
    last = a(i)
  end do
  if (debug) print *, start, last
  found = .false.
  if (a(1) > 0) then
    found = .true.
    at = 1
  end if
  if (found) print *, at
  if (n > 1) then
    both = 1
  else if (n == 1) then
    both = 2
  else
    stop
  end if
  call fill(filled)
  read *, typed
  p => aliased
  p = 1
  associate (v => viewed)
    v = 0
  end associate
  print *, both, filled, typed, aliased, viewed, epsilon(mold), transfer(1, mold)
  tries = 0
10 if (tries > 0) print *, saved
  saved = tries
  tries = tries + 1
  if (tries < 3) go to 10
end subroutine

subroutine only_updated(a)
  real :: a(9)
  do i = 1, 9
    if (a(i) > 0) s = s + a(i)  ! WARNING: 's' is used before
    if (i == 1) t = 0
    if (a(i) > 0) t = t + a(i)
  end do
1 n = n + 1                     ! WARNING: 'n' is used before
  if (n < 5) goto 1
end subroutine

subroutine unallocated(n)
  real, allocatable :: never(:), filled(:), freed(:), late(:), tested(:), assigned(:)
  never(1) = 2                  ! WARNING: 'never' is not allocated here
  filled = 0                    ! WARNING: 'filled' is not allocated here
  assigned = [1., 2.]
  allocate (freed(n), source=assigned(1))
  deallocate (freed)
  print *, freed                ! WARNING: 'freed' is not allocated here
  do i = 1, n
    if (i > 1) late(i) = 0
    if (i == 1) allocate (late(n))
  end do
  if (allocated(tested)) tested(1) = 0
end subroutine
