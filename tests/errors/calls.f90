module library
  implicit none
  interface scale
    module procedure scale_real
  end interface
contains
  subroutine scale_real(values, factor)
    real, intent(inout) :: values(:)
    real, intent(in), optional :: factor
  end subroutine
  subroutine resize(values)
    real, allocatable :: values(:)
  end subroutine
  subroutine fill(values)
    real, intent(out) :: values(4)
  end subroutine
  real function twice(x)
    real, intent(in) :: x
    twice = twice(x)                ! ERROR: needs a RESULT clause
  end function
  subroutine greet(name)
    character(8) :: name
  end subroutine
  subroutine integrate(f)
    procedure(twice) :: f
  end subroutine
  elemental subroutine copy(to, from)
    real, intent(out) :: to
    real, intent(in) :: from
  end subroutine
end module

subroutine shaped(x)
  real :: x(:)
end subroutine

double precision function precise()
  precise = 1
end function

program calls
  use library
  real :: a(3), m(2, 2), x
  double precision :: d(3)
  real, pointer :: view(:)

  call scale_real(d)                ! ERROR: must be a rank-1 array of real(4), not a rank-1 array of real(8)
  call scale_real(m)                ! ERROR: not a rank-2 array
  call scale_real(a, 2)             ! ERROR: argument 'factor' of 'scale_real' must be real(4)
  call scale_real()                 ! ERROR: needs its argument 'values'
  call scale_real(a, 1.0, 2.0)      ! ERROR: takes 2 arguments, but is given 3
  call scale_real(a, facter=1.0)    ! ERROR: did you mean 'factor'?
  call scale_real(a, values=a)      ! ERROR: twice
  call scale_real(values=a, 1.0)    ! ERROR: needs a keyword
  call scale_real(2 * a)            ! ERROR: has INTENT(INOUT), but it is not a variable
  call scale_real(a([1, 2]))        ! ERROR: vector subscript
  call scale(d)                     ! ERROR: no specific procedure of 'scale' takes (a rank-1 array of real(8))
  call resize(a)                    ! ERROR: must be allocatable
  call resize(%val(1))              ! ERROR: cannot be %VAL
  call fill(a)                      ! ERROR: has 4 elements, but is given only 3
  call fill(x)                      ! ERROR: must be a rank-1 array
  call fill(view(1))                ! WARNING: an element of 'view', which may have gaps
  call greet('hi')                  ! WARNING: has length 8, but is given only 2
  call integrate(x)                 ! ERROR: must be a procedure
  call integrate(fill)              ! ERROR: it is a subroutine, not a function
  call copy(x, a)                   ! ERROR: must be an array
  call twice(x)                     ! ERROR: 'twice' is a function
  call a(1)                         ! ERROR: not a subroutine
  x = fill(m)                       ! ERROR: 'fill' is a subroutine
  x = twice                         ! ERROR: a call needs parentheses
  call elsewhere(n=1)               ! ERROR: needs an explicit interface
  call shaped(a)                    ! ERROR: 'x' is an assumed-shape array
  x = precise()                     ! ERROR: returns real(8), but here it is taken to return real(4)
end program
