! The complex functions, which libdevice lacks. Single precision goes through these too.
module pyf_gpu_complex
  implicit none
  private

  interface
    real(8) function log1p(x) bind(c, name="log1p")
      real(8), value :: x
    end function
  end interface

contains

  complex(8) function times_i(z)
    complex(8), value :: z
    times_i = cmplx(-z%im, z%re, 8)
  end function

  complex(8) function over_i(z)
    complex(8), value :: z
    over_i = cmplx(z%im, -z%re, 8)
  end function

  ! The roots of 1 - z and of 1 + z, from which the inverse functions keep their branch cuts.
  subroutine roots(z, below, above)
    complex(8), value :: z
    complex(8), intent(out) :: below, above
    below = c_sqrt(cmplx(1 - z%re, -z%im, 8))
    above = c_sqrt(cmplx(1 + z%re, z%im, 8))
  end subroutine

  complex(8) function c_sqrt(z) bind(c, name="csqrt")
    !$omp declare target
    complex(8), value :: z
    real(8) :: larger, smaller
    c_sqrt = cmplx(0, z%im, 8)
    if (z == 0) return
    larger = sqrt(abs(z%re)/2 + abs(z)/2)
    smaller = abs(z%im)/(2*larger)
    if (z%re >= 0) then
      c_sqrt = cmplx(larger, sign(smaller, z%im), 8)
    else
      c_sqrt = cmplx(smaller, sign(larger, z%im), 8)
    end if
  end function

  complex(8) function c_exp(z) bind(c, name="cexp")
    !$omp declare target
    complex(8), value :: z
    c_exp = cmplx(exp(z%re)*cos(z%im), merge(z%im, exp(z%re)*sin(z%im), z%im == 0), 8)
  end function

  complex(8) function c_log(z) bind(c, name="clog")
    !$omp declare target
    complex(8), value :: z
    real(8) :: larger, size
    larger = max(abs(z%re), abs(z%im))
    if (larger > 0.5_8 .and. larger < 2) then
      size = log1p((larger - 1)*(larger + 1) + min(abs(z%re), abs(z%im))**2)/2
    else
      size = log(abs(z))
    end if
    c_log = cmplx(size, atan2(z%im, z%re), 8)
  end function

  complex(8) function c_pow(z, w) bind(c, name="cpow")
    !$omp declare target
    complex(8), value :: z, w
    c_pow = merge(1, 0, w == 0)
    if (z /= 0) c_pow = c_exp(w*c_log(z))
  end function

  complex(8) function c_sinh(z) bind(c, name="csinh")
    !$omp declare target
    complex(8), value :: z
    c_sinh = cmplx(sinh(z%re)*cos(z%im), cosh(z%re)*sin(z%im), 8)
  end function

  complex(8) function c_cosh(z) bind(c, name="ccosh")
    !$omp declare target
    complex(8), value :: z
    c_cosh = cmplx(cosh(z%re)*cos(z%im), sinh(z%re)*sin(z%im), 8)
  end function

  complex(8) function c_tanh(z) bind(c, name="ctanh")
    !$omp declare target
    complex(8), value :: z
    if (abs(z%re) > 20) then
      c_tanh = cmplx(sign(1.0_8, z%re), 4*sin(z%im)*cos(z%im)*exp(-2*abs(z%re)), 8)
    else
      c_tanh = cmplx(sinh(z%re)*cosh(z%re), sin(z%im)*cos(z%im), 8)/(sinh(z%re)**2 + cos(z%im)**2)
    end if
  end function

  complex(8) function c_sin(z) bind(c, name="csin")
    !$omp declare target
    complex(8), value :: z
    c_sin = over_i(c_sinh(times_i(z)))
  end function

  complex(8) function c_cos(z) bind(c, name="ccos")
    !$omp declare target
    complex(8), value :: z
    c_cos = c_cosh(times_i(z))
  end function

  complex(8) function c_tan(z) bind(c, name="ctan")
    !$omp declare target
    complex(8), value :: z
    c_tan = over_i(c_tanh(times_i(z)))
  end function

  complex(8) function c_asin(z) bind(c, name="casin")
    !$omp declare target
    complex(8), value :: z
    complex(8) :: below, above
    call roots(z, below, above)
    c_asin = cmplx(atan2(z%re, real(below*above)), asinh(aimag(conjg(below)*above)), 8)
  end function

  complex(8) function c_acos(z) bind(c, name="cacos")
    !$omp declare target
    complex(8), value :: z
    complex(8) :: below, above
    call roots(z, below, above)
    c_acos = cmplx(2*atan2(below%re, above%re), asinh(aimag(conjg(above)*below)), 8)
  end function

  complex(8) function c_asinh(z) bind(c, name="casinh")
    !$omp declare target
    complex(8), value :: z
    c_asinh = over_i(c_asin(times_i(z)))
  end function

  complex(8) function c_acosh(z) bind(c, name="cacosh")
    !$omp declare target
    complex(8), value :: z
    complex(8) :: angle
    angle = c_acos(z)
    c_acosh = cmplx(abs(angle%im), sign(angle%re, z%im), 8)
  end function

  complex(8) function c_atanh(z) bind(c, name="catanh")
    !$omp declare target
    complex(8), value :: z
    real(8) :: x
    x = abs(z%re)
    c_atanh = cmplx(sign(log1p(4*x/((1 - x)**2 + z%im**2))/4, z%re), &
                    atan2(2*z%im, (1 - x)*(1 + x) - z%im**2)/2, 8)
  end function

  complex(8) function c_atan(z) bind(c, name="catan")
    !$omp declare target
    complex(8), value :: z
    c_atan = over_i(c_atanh(times_i(z)))
  end function
end module
