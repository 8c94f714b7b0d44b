! FLAGS: -Wall -Wextra -Wno-unused -Wimplicit-interface -Warray-temporaries
! COMPILE-ONLY
module shadows
contains
  real function norm2(x)     ! WARNING: 'norm2' has the name of an intrinsic procedure
    norm2 = x
  end function
  subroutine packed(v)
    real :: v(3)
  end subroutine
  subroutine escapes(p)
    real, pointer :: p, near
    real, target :: local
    real, target, save :: kept
    p => local               ! WARNING: the pointer 'p' outlives its target 'local'
    p => kept
    near => local
  end subroutine
end module

subroutine statements(d, long, word, a)
  use shadows
  real(8) :: d
  integer(8) :: long
  character(8) :: word
  character(4) :: short
  real :: x, a(10)
  integer(1) :: small
  x = d                      ! WARNING: converting real(8) to real(4) may change the value [-Wconversion]
  i = x                      ! WARNING: real(4) to integer(4) may change
  i = long                   ! WARNING: integer(8) to integer(4) may change
  i = 2.5                    ! WARNING: changes this value
  x = 16777217               ! WARNING: changes this value
  x = 0.5d0; i = 2.0; d = x; x = i; i = int(long)
  x = 1/2                    ! WARNING: 1/2 divides integers, so it is 0
  i = 4/2
  short = word               ! WARNING: this string of 8 characters is cut to 4
  short = 'fives'            ! WARNING: cut to 4
  short = 'four  '
  word = 'con&
    tinued'(1:8)             ! WARNING: this line continues a string, so it should start with '&'
  do i = 10, 1               ! WARNING: never runs; to count down, give it the step -1
  end do
  do small = 1, 127          ! WARNING: 'small' overflows after the last iteration
  end do
  do i = 1, 10
    a(i) = a(i + 1)          ! WARNING: when 'i' is 10, this subscript is 11
    if (i > 1) a(i) = a(i - 1)
  end do
  do i = 0, 9
    if (a(i) > 0) print *, i ! WARNING: when 'i' is 0, this subscript is 0
    print *, a(i + 2)        ! WARNING: when 'i' is 9, this subscript is 11
  end do
  d = 3.14159265358979       ! WARNING: is rounded to real(4) before it becomes real(8)
  d = d*0.0174532925199      ! WARNING: [-Wliteral-precision]
  d = 0.1 + 0.00048828125*d; x = 3.14159265358979; d = 3.14159265358979d0
  x = 1e-50                  ! WARNING: this number becomes zero as real(4)
  x = 0.0e-50
  print *, cmplx(d, d)       ! WARNING: without a KIND argument, this CMPLX rounds to complex(4)
  print *, cmplx(d, d, 8), cmplx(long, x), dcmplx(d, d)
  if (x) 1, 1, 1
1 if (x == 0.1) return       ! WARNING: [-Wcompare-reals]
  select case (i)
  case (5:1)                 ! WARNING: this case can never be selected
  end select
  a(2:) = a(9:1:-1)          ! WARNING: this makes a temporary array
  call packed(a(1:5:2))      ! WARNING: this copies an array to a temporary
  call packed(a(1:3))
  call elsewhere(x)          ! WARNING: 'elsewhere' has no explicit interface
  call elsewhere(i)          ! WARNING: is integer(4) here, but real(4) in another call
  ! WARNING@-1: no explicit interface
end subroutine
