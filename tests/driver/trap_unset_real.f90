! BUILD: -g -finit-real=snan -ffpe-trap=invalid,zero
! EXIT: -8
! STDERR: SIGFPE
call scale(2.0)
contains
  subroutine scale(x)
    real :: x, unset(3)
    print *, x * unset(2)
  end subroutine
end
