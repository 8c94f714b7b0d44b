! What is expanded inline agrees with the C library on zeros, infinities and NaNs.
! BUILD: -O{0,2,3}
! BUILD: -O3 -march=native
program special_values
  implicit none
  interface
    pure real(8) function pow(x, y) bind(c)
      real(8), value :: x, y
    end function
    pure real(8) function hypot(x, y) bind(c)
      real(8), value :: x, y
    end function
    pure real(8) function fmod(x, y) bind(c)
      real(8), value :: x, y
    end function
    pure complex(8) function cexp(z) bind(c)
      complex(8), value :: z
    end function
    pure complex(8) function csqrt(z) bind(c)
      complex(8), value :: z
    end function
  end interface
  real(8), volatile :: values(11)
  real(8) :: x, y
  complex(8) :: z
  integer :: i, j
  values(:8) = [0d0, -0d0, 1.5d0, -2.5d0, 7d0, 720d0, 1d-30, -3d9]
  values(9:) = [1, -1, 0]/values(1)
  do i = 1, size(values)
    x = values(i)
    call check('x**0.25', x**0.25d0, pow(x, 0.25d0))
    call check('x**0.5', x**0.5d0, pow(x, 0.5d0))
    call check('x**(-0.5)', x**(-0.5d0), pow(x, -0.5d0))
    call check('x**1.5', x**1.5d0, pow(x, 1.5d0))
    call check('x**(-2.75)', x**(-2.75d0), pow(x, -2.75d0))
    call check('x**3.0', x**3d0, pow(x, 3d0))
    call check('x**(-3.0)', x**(-3d0), pow(x, -3d0))
    do j = 1, size(values)
      y = values(j)
      z = cmplx(x, y, 8)
      call check('x**n', x**(j - 5), pow(x, j - 5d0))
      call check('abs', abs(z), hypot(x, y))
      call check('abs(4)', real(abs(cmplx(z)), 8), hypot(x, y))
      call check('mod', mod(x, y), fmod(x, y))
      call check('mod(4)', real(mod(real(x), real(y)), 8), fmod(1d0*real(x), 1d0*real(y)))
      call check('real(exp)', real(exp(z)), real(cexp(z)))
      call check('aimag(exp)', aimag(exp(z)), aimag(cexp(z)))
      call check('real(sqrt)', real(sqrt(z)), real(csqrt(z)))
      call check('aimag(sqrt)', aimag(sqrt(z)), aimag(csqrt(z)))
    end do
  end do
contains
  subroutine check(what, found, wanted)
    character(*) :: what
    real(8) :: found, wanted
    if (isnan(found) .and. isnan(wanted)) return
    if (found == wanted .and. sign(1d0, found) == sign(1d0, wanted)) return
    if (abs(found/wanted - 1) < 1d-6) return
    print *, what, x, y, found, wanted
    error stop
  end subroutine
end program
