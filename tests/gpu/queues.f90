! Work on queues is ordered by what waits for it, and memory in use is not handed out again.
! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE=sim
program queues
  use openacc
  implicit none
  integer, parameter :: n = 500, large = 3000001
  integer :: a(n), b(n), c(n), temporary(n), i, q
  integer, allocatable :: big(:)
  a = 1
  !$acc enter data copyin(a) create(b, c) async(1)
  !$acc parallel loop async(1)
  do i = 1, n
    b(i) = a(i) + i
  end do
  !$acc parallel loop async(2) wait(1)
  do i = 1, n
    c(i) = 2*b(i)
  end do
  !$acc update self(c) async(2)
  !$acc wait(2)
  if (any(c /= [(2 + 2*i, i=1, n)])) error stop 'one queue after another'

  do q = 1, 2
    temporary = q
    !$acc parallel loop copyin(temporary) async(q)
    do i = 1, n
      if (q == 1) b(i) = temporary(i)
      if (q == 2) c(i) = temporary(i)
    end do
  end do
  temporary = 9
  !$acc enter data copyin(temporary)
  do while (.not. acc_async_test_all())
  end do
  !$acc exit data copyout(b, c, temporary) delete(a)
  if (any(b /= 1) .or. any(c /= 2) .or. any(temporary /= 9)) error stop 'pooled memory'

  !$acc data copyout(a)
  !$acc serial async(3)
  a = 7
  !$acc end serial
  !$acc end data
  if (any(a /= 7)) error stop 'data that leaves waits for its queue'

  big = [(i, i=1, large)]
  !$acc enter data copyin(big) async
  !$acc serial async
  big(large) = -big(large)
  !$acc end serial
  !$acc wait
  big = 0
  !$acc exit data copyout(big)
  if (any(big(:large - 1) /= [(i, i=1, large - 1)]) .or. big(large) /= -large) error stop 'staging'
end program
