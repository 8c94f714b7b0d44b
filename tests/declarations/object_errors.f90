! Each mistake gets one message, and later uses of the name get none.
subroutine objects(n, out, maybe, untyped) ! ERROR: 'untyped' has no type
  implicit none
  integer :: n, local
  integer, intent(out) :: out
  integer, optional :: maybe
  real :: twice
  integer :: twice ! ERROR: 'twice' already has a type
  real(3) :: odd ! ERROR: real has no kind 3
  real(dp) :: a, b ! ERROR: 'dp' has no type
  type(missing) :: c, d ! ERROR: there is no derived type 'missing'
  real, allocatable :: fixed(3) ! ERROR: has ':' for each dimension
  real :: shapeless(:) ! ERROR: must be allocatable, a pointer or a dummy
  real :: sizeless(*) ! ERROR: assumed-size, so it must be a dummy
  real, allocatable, pointer :: both ! ERROR: cannot be both ALLOCATABLE and POINTER
  real, intent(in) :: no_dummy ! ERROR: is not a dummy argument
  integer, parameter :: valueless ! ERROR: needs a value
  integer, parameter :: varying = n ! ERROR: 'n' is a variable
  integer :: three(3) = [1, 2] ! ERROR: has the shape (3), but its value has the shape (2)
  integer, pointer :: p = 1 ! ERROR: initialize it with '=>'
  integer, pointer :: q => local ! ERROR: a saved variable with TARGET
  real :: e(local) ! ERROR: it is a local variable
  real :: f(out) ! ERROR: it is INTENT(OUT)
  real :: g(maybe) ! ERROR: it is OPTIONAL
  real :: h(2.5) ! ERROR: an array bound must be a scalar integer
  real, save :: kept(n) ! ERROR: must have constant bounds
  character(:) :: deferred ! ERROR: must be allocatable or a pointer
  character(*) :: assumed ! ERROR: must be a dummy argument or a named constant
  class(*) :: anything ! ERROR: is polymorphic
  real, private :: hidden ! ERROR: PRIVATE is allowed only in a module
  intrinsic :: sine ! ERROR: there is no intrinsic procedure 'sine'
  odd = a + b + c%x + fixed(1) + shapeless(1) + valueless + untyped
  countr = 1 ! ERROR: 'countr' has no type
  countr = countr + 1
end subroutine

subroutine storage(dummy)
  integer :: a(3), b(3), c(2), d, e, few(2), more(2), early(4)
  common /one/ c, d /two/ e
  common /one/ e ! ERROR: 'e' is already in a common block
  equivalence (a(1), b(1)), (a(2), b(3)) ! ERROR: contradicts another
  equivalence (dummy, x) ! ERROR: 'dummy' has no fixed storage
  ! WARNING@+1: outside the bounds
  data a(4) /1/ ! ERROR: the subscript 4 of 'a' is not within 1:3
  data few, y /1, 2/ ! ERROR: more objects than values
  data more /1, 2, 3/ ! WARNING: more values than objects
  data dummy /1.0/ ! ERROR: it is a dummy argument
end subroutine

subroutine storage ! ERROR: 'storage' is already defined
end subroutine
