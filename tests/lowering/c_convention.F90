! Structures and complex numbers by value, to and from C, both in registers and past the last of them.
! BUILD: -O{0,2}
! WITH: inputs/c_convention.c
#define FILL i1, i2, i3, i4, i5, i6, i7, x1, x2, x3, x4, x5, x6, x7
#define ARGUMENTS(T) T, value :: first, late; integer(c_long), value :: i1, i2, i3, i4, i5, i6, i7; \
  real(c_double), value :: x1, x2, x3, x4, x5, x6, x7; integer(c_int8_t), value :: k; \
  real(c_float), value :: x; T :: total
#define DEFINE(name, T, part) function name(first, FILL, late, k, x) result(total) bind(c); \
  ARGUMENTS(T); total part = first part - 2*late part + int(i1 + i7 + x1 + x7 + k + x, 1); \
  late part = 0; end function
#define CALL(name, a, b) name(a, 1_8, 2_8, 3_8, 4_8, 5_8, 6_8, 7_8, 1d0, 2d0, 3d0, 4d0, 5d0, 6d0, 7d0, b, -3_1, 4.)
module c_convention
  use iso_c_binding
  implicit none
  type, bind(c) :: f2; real(c_float) :: v(2); end type
  type, bind(c) :: f3; real(c_float) :: v(3); end type
  type, bind(c) :: d4; real(c_double) :: v(4); end type
  type, bind(c) :: d5; real(c_double) :: v(5); end type
  type, bind(c) :: b3; integer(c_int8_t) :: v(3); end type
  type, bind(c) :: n3; integer(c_int) :: v(3); end type
  type, bind(c) :: q2; real(c_float128) :: v(2); end type
  procedure(fortran_f2), bind(c) :: c_f2
  procedure(fortran_f3), bind(c) :: c_f3
  procedure(fortran_d4), bind(c) :: c_d4
  procedure(fortran_d5), bind(c) :: c_d5
  procedure(fortran_b3), bind(c) :: c_b3
  procedure(fortran_n3), bind(c) :: c_n3
  procedure(fortran_q2), bind(c) :: c_q2
  procedure(fortran_z4), bind(c) :: c_z4
  procedure(fortran_z8), bind(c) :: c_z8
  procedure(fortran_zl), bind(c) :: c_zl
contains
  DEFINE(fortran_f2, type(f2), %v)
  DEFINE(fortran_f3, type(f3), %v)
  DEFINE(fortran_d4, type(d4), %v)
  DEFINE(fortran_d5, type(d5), %v)
  DEFINE(fortran_b3, type(b3), %v)
  DEFINE(fortran_n3, type(n3), %v)
  DEFINE(fortran_q2, type(q2), %v)
  DEFINE(fortran_z4, complex(c_float), )
  DEFINE(fortran_z8, complex(c_double), )
  DEFINE(fortran_zl, complex(c_long_double), )
end module

#define CHECK(name, T) block; type(T) :: a, b, c; integer :: i; \
  a%v = [(i, i = 1, size(a%v))]; b%v = 10*a%v; c = CALL(name, a, b); \
  if (any(c%v /= 8*a%v + 17) .or. any(b%v /= 10*a%v)) error stop 1; end block
program main
  use c_convention
  implicit none
  CHECK(c_f2, f2)
  CHECK(c_f3, f3)
  CHECK(c_d4, d4)
  CHECK(c_d5, d5)
  CHECK(c_b3, b3)
  CHECK(c_n3, n3)
  CHECK(c_q2, q2)
  if (CALL(c_z4, cmplx(1, 2, c_float), cmplx(10, 20, c_float)) /= (25, 16)) error stop 2
  if (CALL(c_z8, cmplx(1, 2, c_double), cmplx(10, 20, c_double)) /= (25, 16)) error stop 2
  if (CALL(c_zl, cmplx(1, 2, c_long_double), cmplx(10, 20, c_long_double)) /= (25, 16)) error stop 2
end program
