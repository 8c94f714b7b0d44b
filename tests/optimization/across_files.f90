! What is known of aliasing still holds once a procedure of another file is inlined.
! BUILD: -flto -O{2,3}
! BUILD: -flto -O3 -g
! WITH: inputs/across_files.f90
use callees
interface
  subroutine copy_first(b, a)  ! the names need not be the definition's
    real :: b, a
  end subroutine
end interface
type holder
  real, pointer :: p(:)
end type
type(holder) :: h
real, pointer :: p(:)
real :: x, y, s
common /pair/ first, second
n = 7 + command_argument_count()

x = 0; y = 1
do i = 1, n
  call add(x, y)
  factor = factor + 1
end do
if (x /= 28) error stop 'a module variable'

x = 0; s = 0
do i = 1, n
  call through_pointer(x)
  s = s + x
end do
if (s /= 28) error stop 'a target for the time of the call'

shared = 1; p => shared
do i = 1, n
  call step(p, i)
end do
if (shared(8) /= 128) error stop 'a pointer and its target'

h%p => shared; s = 0
do i = 1, n
  call advance(h%p)
  s = s + h%p(1)
end do
if (s /= 254) error stop 'a pointer component'

x = 0; s = 0
do i = 1, n
  y = i
  call copy_first(x, y)
  s = s + x
end do
if (s /= 28) error stop 'renamed dummies'

s = 0
do i = 1, n
  second = 0
  call set_all(first, real(i))
  call bump()
  s = s + second
end do
if (s /= 35) error stop 'a common block'

if (weighted(2.0) /= 2*28 + 3*28) error stop 'an internal procedure'
end

real function weighted(w0)
  use callees
  w = w0
  weighted = summed(term, 7)
  w = w + 1
  weighted = weighted + summed(term, 7)
contains
  real function term(x)
    term = w*x
  end function
end function
