! FLAGS: -fdo-concurrent=device -fopenacc
! ENV: OMP_NUM_THREADS=3 PYFLANG_DEVICE=sim
program concurrent
  implicit none
  integer :: a(20, 30), i, j, total, base, scratch, kept
  a = 0
  total = 0
  base = 3
  !$acc data copy(a)
  do concurrent (i=1:20, j=1:30, i /= j) reduce(+:total) local_init(base)
    base = base + 1
    scratch = base*2
    a(i, j) = scratch
    total = total + 1
  end do
  if (any(a /= 0)) error stop 'it ran on the host'
  !$acc end data
  if (total /= 580 .or. sum(a) /= 8*580 .or. base /= 3) error stop 'locality'
  do concurrent (i=1:20)
    if (i == 7) then
      kept = i
      a(i, 1) = kept
    end if
  end do
  if (kept /= 7 .or. a(7, 1) /= 7) error stop 'set by one iteration'
end program
