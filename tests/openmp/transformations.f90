! OpenMP 6.0's loop transformations, seen in the order of their iterations.
! FLAGS: -fopenmp
! ENV: OMP_NUM_THREADS=3
program transformations
  use omp_lib
  implicit none
  integer :: seen(100), count = 0, i, j, k, n, owner(12), hits(6, 5)
  n = 7

  !$omp reverse
  do i = 1, n, 2
    if (i == 3) cycle
    call note(i)
  end do
  call expect(1, [7, 5, 1])
  if (i /= 9) error stop 2
  !$omp reverse
  do i = n, 3
    call note(i)
  end do
  if (count /= 0 .or. i /= 7) error stop 3

  !$omp interchange permutation(3, 1, 2)
  do i = 1, 2
    do j = 4, 3, -1
      do k = 5, 6
        call note(100*i + 10*j + k)
      end do
    end do
  end do
  call expect(4, [145, 135, 245, 235, 146, 136, 246, 236])

  !$omp stripe sizes(n - 4)
  do i = 2, 14, 2
    call note(i)
  end do
  call expect(5, [2, 8, 14, 4, 10, 6, 12])
  if (i /= 16) error stop 6

  !$omp split counts(2, omp_fill, 3) apply(split(1, 3): reverse, reverse)
  do i = 1, n
    if (i == 4) goto 10
    call note(i)
10  continue
  end do
  call expect(7, [2, 1, 3, 7, 6, 5])
  !$omp split counts(5, omp_fill, 5)
  do i = 1, n
    call note(i)
  end do
  call expect(8, [(i, i=1, 7)])

  !$omp fuse looprange(2, 2)
  do k = 1, 2
    call note(-k)
  end do
  do i = 1, 3
    if (i == 2) cycle
    call note(i)
  end do
  !$omp reverse
  do j = 10, 20, 10
    call note(j)
  end do
  !$omp end fuse
  call expect(9, [-1, -2, 1, 20, 10, 3])
  if (i /= 4 .or. j /= 30 .or. k /= 3) error stop 10

  !$omp tile sizes(2, 2) apply(grid: interchange, reverse) apply(intratile(1): reverse)
  do i = 1, 3
    do j = 1, 3
      call note(10*i + j)
    end do
  end do
  call expect(11, [23, 13, 33, 21, 22, 11, 12, 31, 32])
  if (i /= 4 .or. j /= 4) error stop 12

  !$omp parallel do schedule(static) lastprivate(i)
  !$omp stripe sizes(3)
  do i = 1, 12
    owner(i) = omp_get_thread_num()
  end do
  if (any(owner /= [(mod(i, 3), i=0, 11)]) .or. i /= 13) error stop 13

  !$omp split counts(3, omp_fill) apply(split: nothing, parallel do)
  do i = 1, 12
    owner(i) = omp_get_num_threads()
  end do
  if (any(owner(:3) /= 1) .or. any(owner(4:) /= 3)) error stop 14

  hits = 0
  !$omp parallel do
  !$omp fuse
  do i = 1, 6
    hits(i, 1) = i
  end do
  do j = 1, 6
    hits(j, 2) = hits(j, 1)
  end do
  !$omp end fuse
  !$omp tile sizes(4, 2) apply(grid: parallel do collapse(2), reverse)
  do i = 1, 6
    do j = 3, 5
      hits(i, j) = hits(i, j) + hits(i, 2)
    end do
  end do
  if (any(hits /= spread([(i, i=1, 6)], 2, 5))) error stop 15

  ! Bounds and sizes are evaluated once.
  n = 4; k = 2
  !$omp tile sizes(k)
  !$omp reverse
  do i = 1, n
    n = 2; k = k + 1
    call note(i)
  end do
  call expect(16, [4, 3, 2, 1])
  !$omp split counts(1, omp_fill)
  do i = i, i + 4, n
    n = 1
    call note(i)
  end do
  call expect(17, [5, 7, 9])
  if (i /= 11) error stop 18
  !$omp stripe sizes(2)
  do i = -2000000000, 1000000000, 1100000000
    call note(i/100000000)
  end do
  call expect(19, [-20, 2, -9])
contains
  subroutine note(value)
    integer :: value
    count = count + 1
    seen(count) = value
  end subroutine

  subroutine expect(code, values)
    integer :: code, values(:)
    if (count /= size(values)) error stop code
    if (any(seen(:count) /= values)) error stop code
    count = 0
  end subroutine
end
