! Scratch variables with no stated locality. Each loop runs where its data is.
! FLAGS: -fdo-concurrent=device -fopenacc
! ENV: OMP_NUM_THREADS=3 PYFLANG_DEVICE=sim
program concurrent_scratch
  implicit none
  integer :: a(4, 30), w(2), part(3), column(5, 4), kept(30), i, j, once, last
  integer, allocatable :: wide(:, :)
  allocate (wide(5, 4))
  a = 1
  kept = 0
  part = 7
  !$acc data copy(a)
  do concurrent (j=1:30)
    w = [1, j]
    a(1, j) = a(1, j) + sum(w)
  end do
  do concurrent (j=1:30)
    part(1) = j
    a(2, j) = sum(part)
  end do
  do concurrent (i=3:4, j=1:30)
    column(:, i) = j
    wide(:, i) = i
    a(i, j) = sum(column(:, i)) + wide(2, i)
  end do
  do concurrent (j=1:30)  ! WARNING: runs sequentially: several iterations may write the same part of 'kept'
    kept(max(j, 25) - 24) = j
    a(1, j) = a(1, j) + kept(max(j, 25) - 24)
  end do
  if (any(a /= 1)) error stop 'it ran on the host'
  !$acc end data
  if (any(a(:, 30) /= [62, 44, 153, 154]) .or. any(a(:, 1) /= [4, 15, 8, 9])) error stop 'results'
  if (any(kept(2:6) /= [26, 27, 28, 29, 30]) .or. part(3) /= 7) error stop 'what stays defined'

  last = command_argument_count() + 1
  do concurrent (j=1:last)
    once = j + 5
    a(1, j) = once
  end do
  if (once /= 6) error stop 'a single iteration'

  !$acc parallel
  do concurrent (j=1:30)
    w = j
    a(1, j) = sum(w)
  end do
  !$acc end parallel
  if (any(a(1, :) /= [(2*j, j=1, 30)])) error stop 'in a compute construct'
end program
