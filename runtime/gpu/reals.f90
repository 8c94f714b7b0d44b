! The real functions that libdevice lacks. Where there is none for single precision, double serves.
module pyf_gpu_reals
  implicit none
  private
  real(8), parameter :: pi = 3.14159265358979323846_8, degree = pi/180

  interface
    real(8) function logb(x) bind(c, name="logb")
      real(8), value :: x
    end function
    real(8) function remainder(x, y) bind(c, name="remainder")
      real(8), value :: x, y
    end function
  end interface

contains

  ! Multiples of 30 degrees give exact results.
  real(8) function turned_sine(x, right_angles) result(sine)
    real(8), value :: x
    integer, value :: right_angles
    real(8) :: rest
    integer :: quadrant
    rest = remainder(x, 90.0_8)
    quadrant = nint((remainder(x, 360.0_8) - rest)/90) + right_angles
    sine = merge(rest/60, sin(rest*degree), abs(rest) == 30)
    if (btest(quadrant, 0)) sine = cos(rest*degree)
    if (btest(quadrant, 1)) sine = 0 - sine
  end function

  integer function r_exponent(x) bind(c, name="pyf_exponent")
    !$omp declare target
    real(8), value :: x
    r_exponent = merge(0, huge(0), x == 0)
    if (x /= 0 .and. abs(x) <= huge(x)) r_exponent = int(logb(x)) + 1
  end function

  real(8) function r_fraction(x) bind(c, name="pyf_fraction")
    !$omp declare target
    real(8), value :: x
    r_fraction = scale(x, -r_exponent(x)) + (x - x)*x
  end function

  real(8) function r_set_exponent(x, n) bind(c, name="pyf_set_exponent")
    !$omp declare target
    real(8), value :: x
    integer, value :: n
    r_set_exponent = scale(r_fraction(x), n)
  end function

  real(8) function r_rrspacing(x) bind(c, name="pyf_rrspacing")
    !$omp declare target
    real(8), value :: x
    r_rrspacing = scale(abs(r_fraction(x)), digits(x))
  end function

  real(4) function r_rrspacingf(x) bind(c, name="pyf_rrspacingf")
    !$omp declare target
    real(4), value :: x
    r_rrspacingf = real(scale(abs(r_fraction(real(x, 8))), digits(x)), 4)
  end function

  real(8) function r_spacing(x) bind(c, name="pyf_spacing")
    !$omp declare target
    real(8), value :: x
    r_spacing = tiny(x)
    if (x /= 0) r_spacing = max(scale(1.0_8, r_exponent(x) - digits(x)), tiny(x))
    r_spacing = r_spacing + (x - x)
  end function

  real(4) function r_spacingf(x) bind(c, name="pyf_spacingf")
    !$omp declare target
    real(4), value :: x
    r_spacingf = tiny(x)
    if (x /= 0) r_spacingf = max(scale(1.0_4, r_exponent(real(x, 8)) - digits(x)), tiny(x))
    r_spacingf = r_spacingf + (x - x)
  end function

  real(8) function r_cotan(x) bind(c, name="pyf_cotan")
    !$omp declare target
    real(8), value :: x
    r_cotan = 1/tan(x)
  end function

  real(8) function r_sind(x) bind(c, name="pyf_sind")
    !$omp declare target
    real(8), value :: x
    r_sind = turned_sine(x, 0)
  end function

  real(8) function r_cosd(x) bind(c, name="pyf_cosd")
    !$omp declare target
    real(8), value :: x
    r_cosd = turned_sine(x, 1)
  end function

  real(8) function r_tand(x) bind(c, name="pyf_tand")
    !$omp declare target
    real(8), value :: x
    r_tand = turned_sine(x, 0)/turned_sine(x, 1)
    if (abs(remainder(x, 180.0_8)) == 45) r_tand = remainder(x, 180.0_8)/45
  end function

  real(8) function r_cotand(x) bind(c, name="pyf_cotand")
    !$omp declare target
    real(8), value :: x
    r_cotand = 1/r_tand(x)
  end function

  real(8) function r_tanpi(x) bind(c, name="pyf_tanpi")
    !$omp declare target
    real(8), value :: x
    r_tanpi = sinpi(x)/cospi(x)
  end function

  real(8) function r_asinpi(x) bind(c, name="pyf_asinpi")
    !$omp declare target
    real(8), value :: x
    r_asinpi = asin(x)/pi
  end function

  real(8) function r_acospi(x) bind(c, name="pyf_acospi")
    !$omp declare target
    real(8), value :: x
    r_acospi = acos(x)/pi
  end function

  real(8) function r_atanpi(x) bind(c, name="pyf_atanpi")
    !$omp declare target
    real(8), value :: x
    r_atanpi = atan(x)/pi
  end function

  real(8) function r_atan2pi(y, x) bind(c, name="pyf_atan2pi")
    !$omp declare target
    real(8), value :: y, x
    r_atan2pi = atan2(y, x)/pi
  end function

  real(8) function r_asind(x) bind(c, name="pyf_asind")
    !$omp declare target
    real(8), value :: x
    r_asind = asin(x)/degree
  end function

  real(8) function r_acosd(x) bind(c, name="pyf_acosd")
    !$omp declare target
    real(8), value :: x
    r_acosd = acos(x)/degree
  end function

  real(8) function r_atand(x) bind(c, name="pyf_atand")
    !$omp declare target
    real(8), value :: x
    r_atand = atan(x)/degree
  end function

  real(8) function r_atan2d(y, x) bind(c, name="pyf_atan2d")
    !$omp declare target
    real(8), value :: y, x
    r_atan2d = atan2(y, x)/degree
  end function
end module
