! The new expressions and intrinsics in kernels, with UNSIGNED and a union for company.
! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE={cpu,sim}
module callees
  enumeration type :: level
    enumerator :: low, middle, high
  end enumeration type
  structure /word/
    union
      map
        real x
      end map
      map
        integer bits
      end map
    end union
  end structure
contains
  simple subroutine add(x, y)
    !$acc routine seq
    real, intent(inout) :: x
    real, intent(in), optional :: y
    x = x + (present(y) ? y : 1.0)
  end subroutine
end module

program devices
  use callees
  implicit none
  integer, parameter :: n = 100
  real :: even(n) = 0, odd(n) = 0, grid(n, n) = 1, total = 0, step
  unsigned :: u(n)
  type(level) :: levels(n)
  record /word/ words(n)
  integer :: i, at(2) = [2, 3], cut(n)
  character(8) :: text = 'ab,cd'

  !$acc parallel loop reduction(+:total) private(step)
  do i = 1, n
    step = sinpi(0.5*i)**2 + 4*atanpi(grid(i, 1))
    call add((mod(i, 2) == 0 ? even(i) : odd(i)), (i > 50 ? step : .nil.))
    total = total + (i > 10 ? grid(@at) : grid(@[i, i]) + tanpi(real(i)))
    u(i) = uint(-i)/3u
    levels(i) = previous((i > 3 ? middle : high))
    words(i).x = 1
    words(i).bits = words(i).bits + 1
    cut(i) = 0
    call split(text, ',', cut(i))
  end do
  if (nint(sum(even)) /= 50 .or. nint(sum(odd)) /= 75 .or. nint(total) /= n) error stop 1
  if (u(1) /= 1431655765u .or. count(levels == low) /= 97 .or. any(cut /= 3)) error stop 2
  if (any(words.x /= nearest(1.0, 1.0))) error stop 3
end program
