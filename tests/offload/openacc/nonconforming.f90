! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE={cpu,sim}
! What nvfortran accepts although the specification forbids it.
module early
  implicit none
  type box
    integer, pointer :: p(:)
  end type
contains
  !$acc routine vector  ! WARNING: it is taken to be for the next one
  subroutine increment(a)
    integer :: a(4), i
    !$acc loop vector
    do i = 1, 4
      a(i) = a(i) + 1
    end do
  end subroutine

  subroutine one_element(a, b, n)
    integer :: n, a(n, n), b(n), i
    !$acc enter data create(a(n, n))  ! WARNING: this names one element of 'a'
    !$acc parallel loop present(a) copyin(b(1))
    do i = 1, n
      a(i, 1) = b(1)
    end do
  end subroutine
end module

program nonconforming
  use early
  implicit none
  integer, target :: a(100)
  integer :: first, total, i, t
  type(box) :: b

  ! One gang searches, while all share the other loop.
  a = [(i - 40, i = 1, 100)]
  first = 1000
  !$acc parallel num_gangs(3) copy(a)
  !$acc loop gang vector reduction(min: first) private(t)  ! WARNING: an EXIT leaves this loop
  do i = 1, 50
    t = a(i)
    a(i) = t + 100
    if (t > 0) then
      first = i
      exit
    end if
  end do
  !$acc loop gang
  do i = 51, 100
    a(i) = 0
  end do
  !$acc end parallel
  if (first /= 41 .or. a(1) /= 61 .or. a(41) /= 101 .or. a(42) /= 2 .or. a(51) /= 0) error stop 1

  total = 0
  !$acc parallel loop seq reduction(+: total)
  do i = 1, 100
    if (i > 4) exit
    total = total + i
  end do
  if (total /= 10) error stop 2

  a = 1
  b%p => a
  !$acc enter data copyin(a, b)
  associate (q => b%p)
    !$acc enter data attach(q)  ! WARNING: an associate name is not a pointer
  end associate
  ! WARNING@+1: nothing but an empty directive line
  !$acc parallel present(b) &
  !$acc
  !$acc loop gang &
  !$acc
  !$acc independent
  do i = 1, 100, 4
    call increment(b%p(i:i + 3))
  end do
  !$acc end parallel
  !$acc compare(a)  ! WARNING: is ignored
  !$acc exit data copyout(a) delete(b)
  if (any(a /= 2)) error stop 3
end program
