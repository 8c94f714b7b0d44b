! Collapsed loops that are not rectangular or not perfectly nested are divided whole.
! BUILD: -fopenmp={libgomp,libomp}
program irregular_nests
  use omp_lib
  implicit none
  integer :: owner(12, 12), hits(12, 12), i, j, k, n, last, row, step
  n = 12

  hits = 0
  !$omp parallel do collapse(2) num_threads(3)
  do i = 1, n
    do j = n, i, -2
      hits(j, i) = hits(j, i) + 1
    end do
  end do
  if (sum(hits) /= 42 .or. maxval(hits) /= 1) error stop 1

  ! The last row is empty, and a thread has it to itself.
  !$omp parallel do collapse(2) lastprivate(last, i) num_threads(4)
  do i = 1, 4
    do j = i + 1, 4
      last = 10*i + j
    end do
  end do
  if (last /= 34 .or. i /= 5) error stop 2
  !$omp parallel num_threads(3)
  !$omp single
  !$omp taskloop collapse(3) lastprivate(last) num_tasks(100)
  do i = 1, 3
    do j = 1, 3
      do k = 1, 3 - j
        last = 100*i + 10*j + k
      end do
    end do
  end do
  !$omp end single
  !$omp end parallel
  if (last /= 321) error stop 3

  ! One row is enough for all the threads.
  owner = -1
  !$omp parallel do collapse(2) private(row) num_threads(3)
  do i = 1, 1
    row = 2*i
    do j = i, n
      owner(j, row) = omp_get_thread_num()
    end do
  end do
  if (any(owner(:, 2) /= [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2])) error stop 4

  step = 0
  !$omp parallel do collapse(2) schedule(static, 1) private(row) linear(step) lastprivate(j) &
  !$omp num_threads(2)
  do i = 1, 2
    row = i + 2
    do j = 1, 3
      owner(j, row) = 10*step + omp_get_thread_num()
      step = step + 1
    end do
  end do
  if (any([owner(:3, 3:4)] /= [0, 11, 20, 31, 40, 51]) .or. step /= 6 .or. j /= 4) error stop 5

  k = 0
  !$omp parallel do collapse(2) ordered private(row) num_threads(3)
  do i = 0, 3
    row = 4*i
    do j = 1, 4
      !$omp ordered
      k = k + 1
      if (k /= row + j) error stop 6
      !$omp end ordered
    end do
  end do

  ! A bound that the code between the loops sets keeps each row whole.
  k = 0
  !$omp parallel do collapse(2) private(row) reduction(+: k) num_threads(5)
  do i = 1, 3
    row = i + 1
    do j = 1, row
      k = k + j
    end do
  end do
  if (k /= 19) error stop 7
end program
