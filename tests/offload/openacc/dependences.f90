! Loops of `kernels` whose iterations meet only by a roundabout route. The generated programs have
! many more.
! FLAGS: -fopenacc -fcray-pointer
! ENV: OMP_NUM_THREADS=3 PYFLANG_DEVICE={cpu,sim}
module roundabout
  implicit none
  integer :: g = 0
  !$acc declare copyin(g)
contains
  pure subroutine advance(x)
    !$acc routine seq
    integer, intent(inout) :: x(2)
    x(2) = x(1) + 1
  end subroutine
  pure integer function step()
    !$acc routine seq
    step = mod(g, 3) + 1
  end function
end module

program dependences
  use roundabout
  implicit none
  integer, parameter :: n = 20000
  integer :: a(n), b(n), grid(3, 40), i, j, e, f, t
  integer, target :: s
  integer, pointer :: q
  equivalence (e, f)

  a = 0
  !$acc kernels
  do i = 1, n - 1
    call advance(a(i))
  end do
  !$acc end kernels
  if (a(n) /= n - 1) error stop 'sequence association'

  s = 0; q => s; e = 0
  !$acc kernels
  do i = 1, n
    s = s + 1
    a(i) = q
  end do
  do i = 1, n
    e = e + 1
    b(i) = f
  end do
  do i = 1, 400
    g = g + step()
  end do
  !$acc end kernels
  !$acc update self(g)
  if (a(n) /= n .or. b(n) /= n .or. g /= 600) error stop 'not reductions'

  associate (other => t)
    !$acc kernels
    do i = 1, 100
      t = i
      a(i) = t
    end do
    !$acc end kernels
    if (other /= 100) error stop 'read later by another name'
  end associate

  !$acc kernels
  do i = 1, n - 1, 2
    a(i) = 1
  end do
  a(n) = i
  do j = 1, 40
    do i = 1, mod(j, 3) + 1
      grid(i, j) = j
    end do
  end do
  b(1:2) = [i, j]
  !$acc end kernels
  if (a(n) /= n + 1 .or. any(b(1:2) /= [3, 41])) error stop 'indices after their loops'

  j = 7
  !$acc kernels
  do i = 1, 100
    a(i) = j
    do j = 1, mod(i, 5)
    end do
  end do
  !$acc end kernels
  if (any(a(1:3) /= [7, 2, 3]) .or. a(100) /= 5) error stop 'an index before its loop'
end program
