! Scalar numerics: powers, remainders, complex arithmetic, bits, random numbers and small solvers.
include 'timing.inc'

module numbers
  use timing
  implicit none
  integer :: three = 3, many = 1000
contains
  real(dp) function real_powers()
    real(dp) :: x(1000), y(1000)
    integer :: i, step
    x = [(1 + 1e-3_dp*i, i = 1, size(x))]
    real_powers = 0
    do step = 1, 2000
      y = x**1.5_dp + x**0.5_dp + x**(1.0_dp/3) + x**3.0_dp + 10**x + x**(-1.0_dp)
      x(step/2 + mod(step, 2)) = 1 + 1/y(7)
      real_powers = real_powers + y(1 + mod(step, 1000))
    end do
  end function

  real(dp) function integer_powers()
    real(dp) :: x(1000), y(1000)
    integer :: i, n, step
    x = [(1e-3_dp*i, i = 1, size(x))]
    integer_powers = 0
    do step = 1, 500
      y = 0
      do n = 0, 3*three
        do i = 1, many
          y(i) = y(i) + (-1)**n*x(i)**n/2**n
        end do
      end do
      integer_powers = integer_powers + y(step)
    end do
  end function

  real(dp) function series()
    integer :: k, step
    series = 0
    do step = 1, 100000
      do k = 0, 7*three
        series = series + (-1)**k*(1e-5_dp*step)**(2*k + 1)/(2*k + 1) + (-1.0_dp)**k/2.0_dp**k
      end do
    end do
  end function

  real(dp) function periodic()
    real(dp) :: x(1000), v(1000), box
    integer :: i, step
    box = 7.3_dp*three
    x = [(0.01_dp*i, i = 1, size(x))]
    v = [(sin(real(i, dp)), i = 1, size(x))]
    do step = 1, 3000
      x = modulo(x + v, box)
      do i = 1, many
        v(i) = mod(v(i) + 0.25_dp, 2.0_dp)
      end do
    end do
    periodic = sum(x)
  end function

  real(dp) function rounding()
    real(dp) :: x(1000), d, box
    integer :: cells(-50:50), i, j, k
    box = 3.1_dp*three
    x = [(20*sin(real(i, dp)), i = 1, size(x))]
    cells = 0
    do k = 1, 8
      do j = 1, many
        do i = 1, many
          d = x(i) - x(j)
          d = d - box*anint(d/box) + 1e-3_dp*nint(d)
          cells(floor(d*k)) = cells(floor(d*k)) + 1
        end do
      end do
    end do
    rounding = sum(real(cells, dp)**2)
  end function

  real(dp) function wrapping()
    integer :: spins(64, 64), n, i, j, step, total
    n = 61 + three
    spins = reshape([(1 - 2*mod(i*i/7, 2), i = 1, 64**2)], [64, 64])
    total = 0
    do step = 1, 1000
      do j = 1, n
        do i = 1, n
          total = total + spins(i, j)*(spins(mod(i, n) + 1, j) + spins(modulo(i - 2, n) + 1, j) &
                                       + spins(i, mod(j, n) + 1))
        end do
      end do
      spins(1 + mod(step, n), 5) = -spins(1 + mod(step, n), 5)
    end do
    wrapping = total
  end function

  real(dp) function mandelbrot()
    complex(dp) :: c, z
    integer :: i, j, k
    mandelbrot = 0
    do j = 1, 200
      do i = 1, 200
        c = cmplx(-2 + i/80.0_dp, -1 + j/100.0_dp, dp)
        z = 0
        do k = 1, 200
          z = z**2 + c
          if (abs(z) > 2) exit
        end do
        mandelbrot = mandelbrot + min(k, 20)
      end do
    end do
  end function

  real(dp) function phases()
    complex(dp), parameter :: imaginary = (0, 1)
    complex(dp) :: psi(1000)
    real(dp) :: potential(1000)
    integer :: i, step
    potential = [(1e-2_dp*i, i = 1, size(psi))]
    psi = 1
    do step = 1, 1500
      psi = psi*exp(-imaginary*0.01_dp*(potential + abs(psi)**2))
    end do
    phases = sum(real(psi))
  end function

  real(dp) function complex_ratios()
    complex(dp) :: z(1000), w(1000)
    integer :: i, step
    w = [(cmplx(mod(i, 7) + 1, mod(i, 5) - 2, dp), i = 1, size(z))]
    z = 1
    do step = 1, 6000
      z = w/(z + 2) + conjg(w)*z*0.01_dp
    end do
    do step = 1, 500
      z = sqrt(z + w)
    end do
    complex_ratios = sum(abs(z))
  end function

  real(dp) function bits()
    integer(int64) :: s
    integer :: crc, i, k
    s = 88172645463325252_int64
    crc = -1
    bits = 0
    do i = 1, 2000000
      s = ieor(s, ishft(s, 13))
      s = ieor(s, ishft(s, -7))
      s = ieor(s, ishft(s, 17))
      crc = ieor(crc, int(ibits(s, 8, 8)))
      do k = 1, 8
        crc = merge(ieor(ishft(crc, -1), -306674912), ishft(crc, -1), btest(crc, 0))
      end do
      bits = bits + popcnt(crc) + trailz(ishftc(s, 5))
    end do
  end function

  real(dp) function sieve()
    logical, allocatable :: prime(:)
    integer :: i, round
    allocate (prime(1000000))
    sieve = 0
    do round = 1, 12
      prime = .true.
      do i = 2, 1000
        if (prime(i)) prime(i*i::i) = .false.
      end do
      sieve = sieve + count(prime)
    end do
  end function

  real(dp) function monte_carlo()
    real(dp) :: x, pair(2)
    integer :: i, inside
    inside = 0
    do i = 1, 2000000
      call random_number(x)
      call random_number(pair)
      if (x**2 + sum(pair**2) < 1) inside = inside + 1
    end do
    monte_carlo = nint(inside/2e5_dp)
  end function

  real(dp) function gaussians()
    real(dp) :: u, v, r
    integer(int64) :: state
    integer :: i
    state = 1
    gaussians = 0
    do i = 1, 1000000
      u = next_random(state)
      v = 6.283185307179586_dp*next_random(state)
      r = sqrt(-2*log(u))
      gaussians = gaussians + max(exp(0.2_dp*r*cos(v)) - 1, 0.0_dp) + (r*sin(v))**2
    end do
  end function

  subroutine thomas(a, b, c, d, x)
    real(dp), intent(in) :: a(:), b(:), c(:), d(:)
    real(dp), intent(out) :: x(:)
    real(dp) :: cp(size(a)), dq(size(a)), m
    integer :: i, n
    n = size(a)
    cp(1) = c(1)/b(1)
    dq(1) = d(1)/b(1)
    do i = 2, n
      m = b(i) - cp(i - 1)*a(i)
      cp(i) = c(i)/m
      dq(i) = (d(i) - dq(i - 1)*a(i))/m
    end do
    x(n) = dq(n)
    do i = n - 1, 1, -1
      x(i) = dq(i) - cp(i)*x(i + 1)
    end do
  end subroutine

  real(dp) function tridiagonal()
    real(dp), allocatable :: a(:), b(:), u(:, :), w(:, :)
    integer :: i, step
    allocate (a(100), source=-1.0_dp)
    allocate (b(100), source=3.0_dp)
    allocate (u(100, 100), w(100, 100), source=1.0_dp)
    do step = 1, 200
      do i = 1, 100
        call thomas(a, b, a, u(:, i), w(:, i))
      end do
      do i = 1, 100
        call thomas(a, b, a, w(i, :), u(i, :))
      end do
    end do
    tridiagonal = sum(u)
  end function

  subroutine solve(a, b)
    real(dp), intent(inout) :: a(:, :), b(:)
    integer :: i, k, p, n
    n = size(b)
    do k = 1, n - 1
      p = k - 1 + maxloc(abs(a(k:, k)), 1)
      a([k, p], :) = a([p, k], :)
      b([k, p]) = b([p, k])
      a(k + 1:, k) = a(k + 1:, k)/a(k, k)
      do i = k + 1, n
        a(k + 1:, i) = a(k + 1:, i) - a(k + 1:, k)*a(k, i)
      end do
      b(k + 1:) = b(k + 1:) - a(k + 1:, k)*b(k)
    end do
    do k = n, 1, -1
      b(k) = (b(k) - dot_product(a(k, k + 1:), b(k + 1:)))/a(k, k)
    end do
  end subroutine

  real(dp) function elimination()
    real(dp), allocatable :: a(:, :), b(:), given(:, :)
    integer :: i, n, step
    n = 4*three
    given = reshape([(sin(real(i*i, dp)), i = 1, n*n)], [n, n])
    elimination = 0
    do step = 1, 20000
      a = given
      b = [(i + step, i = 1, n)]
      call solve(a, b)
      elimination = elimination + b(1)
    end do
  end function

  real(dp) function simpson(f, a, b, n)
    interface
      real(dp) function f(x)
        import :: dp
        real(dp), intent(in) :: x
      end function
    end interface
    real(dp), intent(in) :: a, b
    integer, intent(in) :: n
    integer :: i
    simpson = f(a) + f(b)
    do i = 1, n - 1
      simpson = simpson + (2 + 2*mod(i, 2))*f(a + i*(b - a)/n)
    end do
    simpson = simpson*(b - a)/(3*n)
  end function

  real(dp) function quadrature()
    real(dp) :: width
    integer :: step
    quadrature = 0
    do step = 1, 100000
      width = step
      quadrature = quadrature + simpson(peak, 0.0_dp, 1.0_dp, many/10)
    end do
  contains
    real(dp) function peak(x)
      real(dp), intent(in) :: x
      peak = 1/(1 + width*x**2)
    end function
  end function

  real(dp) function tables()
    real(dp) :: grid(512), values(512), x
    integer(int64) :: state
    integer :: i, low, high, middle
    grid = [((i/511.0_dp)**2, i = 0, 511)]
    values = sin(grid)
    state = 1
    tables = 0
    do i = 1, 1000000
      x = next_random(state)
      low = 1
      high = size(grid)
      do while (high - low > 1)
        middle = (low + high)/2
        if (grid(middle) > x) then
          high = middle
        else
          low = middle
        end if
      end do
      tables = tables + values(low) + (x - grid(low))*(values(high) - values(low))
    end do
  end function

  real(dp) function special()
    real(dp) :: x(1000), y(1000)
    integer :: i, step
    x = [(1e-3_dp*i, i = 1, size(x))]
    do step = 1, 1000
      y = tanh(x) + erfc(x) + atan2(x, 1 - x) + log10(1 + x) + acos(x/2) + hypot(x, 1.0_dp)
      x = y/10
    end do
    special = sum(x)
  end function

  recursive real(dp) function halved(a, b, fa, fb, depth) result(area)
    real(dp), intent(in) :: a, b, fa, fb
    integer, intent(in) :: depth
    real(dp) :: middle, fm
    middle = (a + b)/2
    fm = 1/(1 + middle**2)
    if (depth == 0) then
      area = (b - a)*(fa + 4*fm + fb)/6
    else
      area = halved(a, middle, fa, fm, depth - 1) + halved(middle, b, fm, fb, depth - 1)
    end if
  end function

  real(dp) function halving()
    halving = halved(0.0_dp, 1.0_dp, 1.0_dp, 0.5_dp, 19 + three)
  end function

  real(dp) function guards()
    real(dp) :: x(1000)
    integer :: i, step
    x = [(1e-3_dp*i, i = 1, size(x))]
    guards = 0
    do step = 1, 20000
      do i = 1, many
        if (i > 990 .and. exp(x(i)*step/20000) + sin(x(i)) > 2) guards = guards + 1
      end do
    end do
  end function
end module

program main
  use numbers
  implicit none
  call measure('real_powers', real_powers)
  call measure('integer_powers', integer_powers)
  call measure('series', series)
  call measure('periodic', periodic)
  call measure('rounding', rounding)
  call measure('wrapping', wrapping)
  call measure('mandelbrot', mandelbrot)
  call measure('phases', phases)
  call measure('complex_ratios', complex_ratios)
  call measure('bits', bits)
  call measure('sieve', sieve)
  call measure('monte_carlo', monte_carlo)
  call measure('gaussians', gaussians)
  call measure('tridiagonal', tridiagonal)
  call measure('elimination', elimination)
  call measure('quadrature', quadrature)
  call measure('tables', tables)
  call measure('special', special)
  call measure('halving', halving)
  call measure('guards', guards)
end program
