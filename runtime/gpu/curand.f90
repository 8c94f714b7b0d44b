! The module curand_device: Marsaglia's xorwow, with the seeding and the streams of cuRAND.
!
! A step is a linear map T of 160 bits. To jump n steps, reduce x**n by T's characteristic
! polynomial, and apply what remains to the state, which takes 160 steps whatever n is.
module pyf_gpu_curand
  implicit none
  private

  type, bind(c) :: state
    integer(4) :: d, v(5), single_is, dual_is
    real(4) :: single
    real(8) :: dual
  end type

  integer, parameter :: degree = 160, nothing = 0, plain = 1, logarithmic = 2
  integer(8), parameter :: increment = 362437
  real(8), parameter :: two_pi = 2*acos(-1.0_8)
  integer(8), parameter :: characteristic(0:2) = &
    [int(z'0861003000060001', 8), int(z'0f3c003500062121', 8), int(z'100000f0e', 8)]
  integer(8), parameter :: one_step(0:2) = [2, 0, 0]
  integer(8), parameter :: one_sequence(0:2) = &  ! x**(2**67)
    [int(z'77bbc24826294934', 8), int(z'930052d41a87dad0', 8), int(z'947e6dd2', 8)]

contains

  ! Sums and products are taken in 64 bits, and wrap around as they are narrowed.
  integer(8) function unsigned(word)
    integer(4), value :: word
    unsigned = iand(int(word, 8), maskr(32, 8))
  end function

  subroutine step(v)
    integer(4) :: v(5), t
    t = ieor(v(1), shiftr(v(1), 2))
    v = [v(2), v(3), v(4), v(5), ieor(ieor(v(5), shiftl(v(5), 4)), ieor(t, shiftl(t, 1)))]
  end subroutine

  function times(a, b) result(r)
    integer(8), intent(in) :: a(0:2), b(0:2)
    integer(8) :: r(0:2)
    integer :: power
    r = 0
    do power = degree - 1, 0, -1
      r = [shiftl(r(0), 1), dshiftl(r(1), r(0), 1), dshiftl(r(2), r(1), 1)]
      if (btest(r(2), degree - 128)) r = ieor(r, characteristic)
      if (btest(b(power/64), mod(power, 64))) r = ieor(r, a)
    end do
  end function

  subroutine jump(stride, count, s)
    integer(8), intent(in) :: stride(0:2), count
    type(state) :: s
    integer(8) :: whole(0:2)
    integer(4) :: v(5), total(5), n
    if (count == 0) return
    whole = stride
    do n = 62 - leadz(count), 0, -1
      whole = times(whole, whole)
      if (btest(count, n)) whole = times(whole, stride)
    end do
    v = s%v
    total = 0
    do n = 0, degree - 1
      if (btest(whole(n/64), mod(n, 64))) total = ieor(total, v)
      call step(v)
    end do
    s%v = total
  end subroutine

  subroutine skip(count, s) bind(c, name="pyf_curand_skip")
    !$omp declare target
    integer(8), value :: count
    type(state) :: s
    call jump(one_step, count, s)
    s%d = int(s%d + increment*int(count, 4), 4)
  end subroutine

  subroutine skip_sequences(count, s) bind(c, name="pyf_curand_skip_sequences")
    !$omp declare target
    integer(8), value :: count
    type(state) :: s
    call jump(one_sequence, count, s)
  end subroutine

  subroutine start(seed, sequence, offset, s) bind(c, name="pyf_curand_init")
    !$omp declare target
    integer(8), value :: seed, sequence, offset
    type(state) :: s
    integer(8) :: a, b
    a = int(int(ieor(seed, int(z'aad26b49', 8)), 4)*1099087573_8, 4)
    b = int(int(ieor(shiftr(seed, 32), int(z'f7dcefdd', 8)), 4)*2591861531_8, 4)
    s = state(int(6615241 + a + b, 4), 0, 0, 0, 0, 0)
    s%v = int([123456789 + a, ieor(362436069_8, a), 521288629 + b, ieor(88675123_8, b), &
               5783321 + a], 4)
    call skip_sequences(sequence, s)
    call skip(offset, s)
  end subroutine

  integer(4) function bits(s) bind(c, name="pyf_curand_bits")
    !$omp declare target
    type(state) :: s
    call step(s%v)
    s%d = int(s%d + increment, 4)
    bits = int(int(s%v(5), 8) + s%d, 4)
  end function

  real(4) function uniform(s) bind(c, name="pyf_curand_uniform")
    !$omp declare target
    type(state) :: s
    uniform = real(unsigned(bits(s)), 4)*2.0**(-32) + 2.0**(-33)
  end function

  real(8) function uniform_double(s) bind(c, name="pyf_curand_uniform_double")
    !$omp declare target
    type(state) :: s
    integer(8) :: low
    low = unsigned(bits(s))
    uniform_double = ieor(low, shiftl(unsigned(bits(s)), 21))*2.0_8**(-53) + 2.0_8**(-54)
  end function

  ! Box and Muller's method gives two numbers, of which the state keeps the second.
  real(4) function draw(s, kind, mean, deviation) result(first)
    type(state) :: s
    integer, value :: kind
    real(4), value :: mean, deviation
    real(4) :: radius, angle
    s%single_is = merge(nothing, kind, s%single_is == kind)
    first = s%single
    if (s%single_is == nothing) return
    radius = deviation*sqrt(-2*log(uniform(s)))
    angle = real(two_pi, 4)*uniform(s)
    first = mean + radius*sin(angle)
    s%single = mean + radius*cos(angle)
    if (kind == plain) return
    first = exp(first)
    s%single = exp(s%single)
  end function

  real(4) function normal(s) bind(c, name="pyf_curand_normal")
    !$omp declare target
    type(state) :: s
    normal = draw(s, plain, 0.0_4, 1.0_4)
  end function

  real(4) function lognormal(s, mean, deviation) bind(c, name="pyf_curand_log_normal")
    !$omp declare target
    type(state) :: s
    real(4), value :: mean, deviation
    lognormal = draw(s, logarithmic, mean, deviation)
  end function

  real(8) function draw_double(s, kind, mean, deviation) result(first)
    type(state) :: s
    integer, value :: kind
    real(8), value :: mean, deviation
    real(8) :: radius, angle
    s%dual_is = merge(nothing, kind, s%dual_is == kind)
    first = s%dual
    if (s%dual_is == nothing) return
    radius = deviation*sqrt(-2*log(uniform_double(s)))
    angle = real(two_pi, 8)*uniform_double(s)
    first = mean + radius*sin(angle)
    s%dual = mean + radius*cos(angle)
    if (kind == plain) return
    first = exp(first)
    s%dual = exp(s%dual)
  end function

  real(8) function normal_double(s) bind(c, name="pyf_curand_normal_double")
    !$omp declare target
    type(state) :: s
    normal_double = draw_double(s, plain, 0.0_8, 1.0_8)
  end function

  real(8) function lognormal_double(s, mean, deviation) bind(c, name="pyf_curand_log_normal_double")
    !$omp declare target
    type(state) :: s
    real(8), value :: mean, deviation
    lognormal_double = draw_double(s, logarithmic, mean, deviation)
  end function
end module
