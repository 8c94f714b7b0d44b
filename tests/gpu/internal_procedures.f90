! An internal procedure as an argument: from a routine, from a kernel, and from the host.
! FLAGS: -fopenacc -fdo-concurrent=device
! BUILD: -O{1,3}
! ENV: PYFLANG_DEVICE=sim
! STDERR: 'f' is an internal procedure, whose host's variables a device cannot reach
! EXIT: 2
module callers
  abstract interface
    pure real function curve(x)
      real, intent(in) :: x
    end function
  end interface
contains
  pure real function integral(f)
    procedure(curve) :: f
    integral = f(1.0) + f(2.0)
  end function
  pure real function in_a_routine(slope)
    real, intent(in) :: slope
    in_a_routine = integral(line)
  contains
    pure real function line(x)
      real, intent(in) :: x
      line = slope*x
    end function
  end function
  subroutine tabulate(f, y)
    procedure(curve) :: f
    real :: y(:)
    do concurrent (i=1:size(y))
      y(i) = f(real(i))
    end do
  end subroutine
  subroutine check(offset)
    real :: offset(2), y(3), slope
    !$acc data copyin(offset)
    offset = 100
    !$acc parallel loop private(slope)
    do i = 1, 3
      slope = i
      y(i) = integral(line) + by_a_sibling() + in_a_routine(slope)
    end do
    !$acc end data
    if (any(y /= [13, 22, 31])) error stop 1
    slope = 2
    call tabulate(line, y)
    if (any(y /= [102, 104, 106])) error stop 3
    !$acc data copy(y)
    call tabulate(line, y)
    !$acc end data
  contains
    pure real function line(x)
      real, intent(in) :: x
      line = slope*x + offset(2)
    end function
    pure real function by_a_sibling()
      by_a_sibling = integral(line)
    end function
  end subroutine
end module

program internal_procedures
  use callers
  real :: offset(2) = 1
  call check(offset)
end program
