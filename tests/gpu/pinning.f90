! Copies keep their order and their meaning once the host's array is pinned.
! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE=sim
program pinning
  implicit none
  integer, parameter :: n = 40000
  real(8), allocatable :: a(:, :)
  integer :: round, step, i
  do round = 1, 2
    allocate (a(n, 2), source=0.0_8)
    !$acc enter data copyin(a)
    do step = 1, 4
      a(:, 1) = step
      !$acc update device(a(:, 1)) async(1)
      ! A short copy is staged, and the long one after it is not.
      !$acc update self(a(1:8, 2)) async(1)
      !$acc parallel loop async(1) present(a)
      do i = 1, n, 1000
        a(i, 2) = a(i, 1) + round
      end do
      !$acc update self(a(:, 2)) async(1)
      !$acc wait
      if (any(a(::1000, 2) /= step + round)) error stop 'queued'
      a(2, :) = -step
      !$acc update device(a)
      a(2, :) = 0
      !$acc update self(a)
      if (any(a(2, :) /= -step)) error stop 'at once'
    end do
    a = 0
    !$acc exit data copyout(a) async(2)
    !$acc wait
    if (a(1, 2) /= 4 + round) error stop 'at the end'
    deallocate (a)
  end do
end program
