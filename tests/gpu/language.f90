! Ordinary Fortran gives on the device what it gives on the host.
! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE=sim
module samples
  implicit none
  type :: bag
    real(8), allocatable :: items(:)
    character(6) :: label
  end type
  real(8), parameter :: table(3) = [1.5_8, 2.5_8, 4.0_8]
contains
  pure function reals(x, n) result(r)
    !$acc routine seq
    real(8), intent(in) :: x
    integer, intent(in) :: n
    real(8) :: r(53)
    r = [sin(x), cos(1e9_8*x), tan(x), exp(x), log(x), log10(x), x**1.7_8, x**n, sqrt(x), &
         asin(x/9), acos(x/9), atan(x), atan2(x, -1.0_8), sinh(x), cosh(x), tanh(x), asinh(x), &
         acosh(1 + x), atanh(x/9), erf(x), erfc(x), erfc_scaled(x), gamma(x), log_gamma(3 + x), &
         bessel_j0(x), bessel_yn(n, x), hypot(x, 2.0_8), mod(1e15_8*x, 7.0_8), modulo(-x, 0.3_8), &
         anint(x), aint(x), real(nint(x) + floor(-x) + ceiling(x) + exponent(x), 8), fraction(x), &
         spacing(x)*1e15_8, nearest(x, 1.0_8), scale(x, n), sign(x, -1.0_8), sind(30*x), &
         norm2(table*x), table(mod(n, 3) + 1), max(x, 1.0_8), dim(x, 1.0_8), &
         rrspacing(x), set_exponent(x, n), cotan(x), tand(10*x), cotand(10*x), asind(x/9), &
         acosd(x/9), atand(x), atan2d(x, -1.0_8), &
         real(popcnt(n) + leadz(n) + ishftc(n, 3, 5) + n**3, 8), &
         real(int((2_16**70*n)/(3_16**30 + n)), 8)]
  end function

  pure function singles(x) result(r)
    !$acc routine seq
    real, intent(in) :: x
    real :: r(10)
    r = [sin(x), exp(x), log(x), x**0.3, atan(x), tanh(x), abs(sqrt(cmplx(-x, x))), spacing(x), &
         cosd(x), rrspacing(x)]
  end function

  pure function complexes(z) result(r)
    !$acc routine seq
    complex(8), intent(in) :: z
    complex(8) :: r(18)
    r = [sqrt(z), exp(z), log(z), z**z, z**3, 1/z, sin(z), cos(z), tan(z), sinh(z), cosh(z), &
         tanh(z), asin(z), acos(z), atan(z), asinh(z), acosh(z), atanh(z)]
  end function

  pure function words(text) result(r)
    !$acc routine seq
    character(*), intent(in) :: text
    integer :: r(7)
    character(:), allocatable :: joined
    joined = trim(adjustl(text))//'-'//adjustr(text)
    r = [len(joined), index(joined, 'b', back=.true.), scan(text, 'cb'), verify(text, ' a'), &
         len_trim(text), merge(1, 0, text < ' abd'), iachar(joined(2:2))]
  end function

  pure real(8) function arrays(x, extra)
    !$acc routine seq
    real(8), intent(in) :: x(:)
    real(8), intent(in), optional :: extra
    real(8) :: square(size(x), size(x))
    real(8), allocatable :: chosen(:), moved(:)
    square = spread(x, 1, size(x)) + spread(cshift(x, 1), 2, size(x))
    square = matmul(square, transpose(square))
    where (square > 500) square = 1
    chosen = pack(x, x > 2)
    call move_alloc(chosen, moved)
    arrays = sum(square) + dot_product(moved, moved) + maxloc(x, 1) + count(x > 1)
    if (present(extra)) arrays = arrays + extra
  end function
end module

program language
  use samples
  implicit none
  integer, parameter :: n = 12
  real(8) :: r(53, n), sums(n), x(n)
  real :: s(10, n)
  complex(8) :: c(18, n), z(n), shift
  integer :: w(7, n), i
  type(bag) :: bags(n)
  logical :: flag
  integer(1) :: byte
  x = [(0.37_8*i, i=1, n)]
  z = [(cmplx(cos(1.0_8*i), sin(1.0_8*i), 8)*x(i), i=1, n)]
  shift = (0.01_8, -0.02_8)
  flag = .true.
  byte = -3
  do i = 1, n
    bags(i) = bag(x(:i), repeat(' ', mod(i, 3))//'abcd'(:mod(i, 4) + 1))
  end do
  !$acc enter data copyin(bags)
  do i = 1, n
    !$acc enter data copyin(bags(i)%items)
  end do
  !$acc parallel loop
  do i = 1, n
    r(:, i) = reals(x(i), i)
    s(:, i) = singles(real(x(i)))
    c(:, i) = complexes(z(i) + shift)
    w(:, i) = words(bags(i)%label) + merge(byte, 0_1, flag)
    sums(i) = arrays(bags(i)%items) + arrays(x(i:1:-2), x(i))
  end do
  do i = 1, n
    if (any(abs(r(:, i) - reals(x(i), i)) > 1e-10_8*abs(r(:, i)))) error stop 'reals'
    if (any(abs(s(:, i) - singles(real(x(i)))) > 1e-5*abs(s(:, i)))) error stop 'singles'
    if (any(abs(c(:, i) - complexes(z(i) + shift)) > 1e-13_8*abs(c(:, i)))) error stop 'complex'
    if (any(w(:, i) /= words(bags(i)%label) - 3)) error stop 'characters'
    if (abs(sums(i) - arrays(x(:i)) - arrays(x(i:1:-2), x(i))) > 1e-9_8) error stop 'arrays'
  end do
end program
