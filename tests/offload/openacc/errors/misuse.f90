! FLAGS: -fopenacc
module wrong
  real :: g(3)
  ! ERROR@+1: in a module, 'declare' takes only
  !$acc declare copyout(g)
  ! ERROR@+1: must name what it applies to
  !$acc routine seq
contains
  subroutine errors(a, open_ended, n)
    integer :: n, i, j, places(2)
    real :: a(n), open_ended(*), s
    ! ERROR@+1: the size of 'open_ended' is unknown
    !$acc enter data create(open_ended)
    ! ERROR@+1: cannot have a vector subscript
    !$acc update self(a(places))
    ! ERROR@+1: must be a pointer or an allocatable
    !$acc enter data attach(a)
    ! WARNING@+1: no clause of this 'exit data' names any data
    !$acc exit data async
    ! ERROR@+1: must come before any 'device_type'
    !$acc update device_type(nvidia) self(a)
    !$acc parallel default(none) copy(a)
    a(1) = s  ! ERROR: 's' is in no data clause
    ! ERROR@+1: 'update' cannot be inside 'parallel'
    !$acc update self(a)
    !$acc end parallel
    !$acc parallel loop vector
    do i = 1, n
      ! ERROR@+1: a 'gang' loop cannot be inside a 'vector' loop
      !$acc loop gang
      do j = 1, n
      end do
    end do
    ! ERROR@+1: 'seq' cannot go with 'worker'
    !$acc parallel loop seq worker
    do i = 1, n
    end do
    !$acc parallel loop
    do i = 1, n
      if (a(i) > 0) return  ! ERROR: RETURN cannot leave
    end do
  end subroutine

  subroutine too_wide(a)
    !$acc routine vector
    real :: a(9)
    ! ERROR@+1: a 'gang' loop cannot be in a 'vector' routine
    !$acc loop gang
    do i = 1, 9
    end do
  end subroutine
end module
