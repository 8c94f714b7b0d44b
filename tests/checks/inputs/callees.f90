subroutine scale(n, x)
  real :: x(n)
  x = 2 * x
end subroutine

subroutine shaped(x)
  real :: x(:)
  x = 0
end subroutine

subroutine set(n)
  integer, intent(out) :: n
  n = 0
end subroutine

real(8) function twice(x)
  twice = 2 * x
end function

real function half(x)
  half = x / 2
end function
