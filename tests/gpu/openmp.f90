! OpenMP's constructs among the threads of a block, also with partial warps.
! FLAGS: -fopenmp
! ENV: PYFLANG_DEVICE=sim OMP_NUM_THREADS=3
module orphans
  use omp_lib
  implicit none
contains
  subroutine share(x, total)
    !$omp declare target
    integer :: x(:), total, i
    !$omp do reduction(+:total)
    do i = 1, size(x)
      x(i) = x(i) + 1
      total = total + i
    end do
  end subroutine

  subroutine fork(x, threads)
    !$omp declare target
    integer :: x(:), threads, total
    total = 0
    !$omp parallel num_threads(3)
    call share(x, total)
    !$omp master
    threads = omp_get_num_threads()
    !$omp end master
    !$omp end parallel
    x(1) = total
  end subroutine

  subroutine bump(counter)
    !$omp declare target
    integer :: counter
    !$omp atomic
    counter = counter + 1
  end subroutine
end module

program openmp
  use orphans
  implicit none
  integer, parameter :: n = 100
  integer :: x(n), y(n, 4), owner(n), ring(0:69), threads, total, last, own, i, j, sizes(3)
  integer :: histogram(0:4), counts(4)
  integer(omp_lock_kind) :: lock
  complex :: z

  sizes = [1, 5, 70]
  do j = 1, 3
    total = 0
    x = 0
    !$omp target map(tofrom: total, threads, last) map(from: ring)
    !$omp parallel num_threads(sizes(j)) private(own)
    own = omp_get_thread_num()
    call bump(own)
    ring(own - 1) = own
    !$omp barrier
    own = ring(mod(own, omp_get_num_threads()))
    !$omp critical
    total = total + own
    !$omp end critical
    !$omp barrier
    !$omp single
    threads = omp_get_num_threads()
    !$omp end single
    call share(x, total)
    !$omp do lastprivate(last) schedule(dynamic, 3)
    do i = 1, n
      last = i
    end do
    !$omp end parallel
    !$omp end target
    if (threads /= sizes(j) .or. total /= threads*(threads + 1)/2 + 5050) error stop 'a team'
    if (any(x /= 1) .or. last /= n) error stop 'worksharing'
  end do

  y = 0
  !$omp target teams distribute num_teams(2) map(from: counts)
  do j = 1, 4
    call fork(y(:, j), counts(j))
  end do
  if (any(y(1, :) /= 5050) .or. any(y(2:, :) /= 1) .or. any(counts > 3)) error stop 'in a callee'
  y = 0
  !$omp target parallel do map(from: counts)
  do j = 1, 4
    call fork(y(:, j), counts(j))
  end do
  if (any(y(1, :) /= 5050) .or. any(y(2:, :) /= 1) .or. any(counts /= 1)) error stop 'nested'

  !$omp target parallel do num_threads(4) schedule(static)
  do i = 1, n
    owner(i) = omp_get_thread_num()
  end do
  if (any(owner /= [((i - 1)/25, i=1, n)])) error stop 'a static schedule'
  !$omp target teams distribute parallel do num_teams(2) dist_schedule(static, 7) lastprivate(i)
  do i = 1, n
    owner(i) = omp_get_team_num()
  end do
  if (any(owner /= [(mod((i - 1)/7, 2), i=1, n)]) .or. i /= n + 1) error stop 'dist_schedule'

  histogram = 1
  z = 0
  !$omp target teams distribute parallel do collapse(2) reduction(+:histogram, z) lastprivate(last)
  do j = 1, 40
    do i = 1, n
      histogram(mod(i, 5)) = histogram(mod(i, 5)) + 1
      z = z + (1, -1)
      last = i*j
    end do
  end do
  if (any(histogram /= 801) .or. z /= (4000, -4000) .or. last /= 4000) error stop 'combined'

  total = 0
  !$omp target map(total) private(lock)
  call omp_init_lock(lock)
  !$omp parallel num_threads(40) private(own) allocate(omp_default_mem_alloc: own)
  own = 2
  call omp_set_lock(lock)
  total = total + own
  call omp_unset_lock(lock)
  !$omp end parallel
  call omp_destroy_lock(lock)
  !$omp taskloop reduction(+:total)
  do i = 1, 4
    total = total + i
  end do
  !$omp end target
  if (total /= 90) error stop 'locks, allocators and task reductions'

  total = 0
  counts = 0
  !$omp target parallel num_threads(2) map(total)
  !$omp do ordered
  do i = 1, 4
    !$omp ordered
    total = 10*total + i
    !$omp end ordered
  end do
  !$omp sections
  counts(1) = 1
  !$omp section
  !$omp task depend(out: counts)
  counts(2) = 2
  !$omp end task
  !$omp task depend(in: counts)
  counts(3) = counts(2) + 1
  !$omp end task
  !$omp end sections
  !$omp workshare
  x = 7
  !$omp end workshare
  !$omp end target parallel
  if (total /= 1234 .or. any(counts /= [1, 2, 3, 0]) .or. any(x /= 7)) error stop 'the rest'
end program
