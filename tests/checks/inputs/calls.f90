integer :: which
real :: x(4), half
real(8) :: y(4)
complex :: z(2)
external half
read (*, *) which
x = 1; y = 1; z = 1
select case (which)
case (1); call wrong_type()
case (2); call wrong_count()
case (3); call shaped(x) ! 3: the call needs an explicit interface
case (4); print *, twice(1.) ! 4: 'twice' is called as a function that is real(4), but is a function that is real(8)
case (5); call set(1) ! 5: argument 'n' of 'set' is a scalar with INTENT(OUT)
case (6); call apply(half)
case default
  call scale(4, x)
  call scale(2, x(3))
  call as_parts(z)
  if (half(x(4)) /= 2) error stop
end select
end

subroutine wrong_type()
  real(8) :: y(4)
  call scale(4, y) ! 1: argument 'x' of 'scale' is real(4), but what it is given is real(8)
end subroutine

subroutine wrong_count()
  call scale(4) ! 2: 'scale' is called with 1 argument, but has 2
end subroutine

subroutine as_parts(z)
  complex :: z(2)
  call scale(4, z)
end subroutine

subroutine apply(f)
  external f
  call f(1.) ! 6: 'half' is called as a subroutine
end subroutine
