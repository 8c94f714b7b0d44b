! Every schedule gives each iteration to exactly one thread, and to the right one where that is set.
! BUILD: -fopenmp={libgomp,libomp}
! ENV: OMP_NUM_THREADS={1,2,5} OMP_SCHEDULE=guided,3
program schedules
  use omp_lib
  implicit none
  integer, parameter :: n = 103
  integer :: hits(n), owner(n), cube(4, 21, 3), order(n), threads, i, j, k, next, step, total
  integer(8) :: wide
  integer(1) :: narrow

  threads = omp_get_max_threads()
  hits = 0
  !$omp parallel
  !$omp do schedule(static)
  do i = 1, n
    hits(i) = hits(i) + 1
    owner(i) = omp_get_thread_num()
  end do
  !$omp single
  if (any(owner(2:) < owner(:n - 1)) .or. owner(n) /= threads - 1) error stop 1
  !$omp end single
  !$omp do schedule(static, 4)
  do i = 1, n
    hits(i) = hits(i) + 1
    if (omp_get_thread_num() /= mod((i - 1)/4, threads)) error stop 2
  end do
  !$omp do schedule(dynamic)
  do i = n, 1, -1
    hits(i) = hits(i) + 1
  end do
  !$omp do schedule(nonmonotonic: dynamic, 7)
  do i = 1, n
    hits(i) = hits(i) + 1
  end do
  !$omp do schedule(monotonic: guided, 2)
  do i = 1, n
    hits(i) = hits(i) + 1
  end do
  !$omp do schedule(runtime)
  do i = 1, n
    hits(i) = hits(i) + 1
  end do
  !$omp do schedule(auto) order(concurrent)
  do i = 1, n
    hits(i) = hits(i) + 1
  end do
  !$omp do schedule(dynamic)
  do i = 1, 0
    error stop 3
  end do
  !$omp end do nowait
  call orphaned(hits)
  !$omp loop
  do i = 1, n
    hits(i) = hits(i) + 1
  end do
  !$omp end parallel
  if (any(hits /= 9)) error stop 4

  ! An index ends one step past its bound.
  step = -3
  !$omp parallel do lastprivate(i) schedule(dynamic)
  do i = 20, 1, step
  end do
  if (i /= -1) error stop 5
  !$omp parallel do lastprivate(wide)
  do wide = 2_8**40, 2_8**40 + 10, 4
  end do
  if (wide /= 2_8**40 + 12) error stop 6
  total = 0
  !$omp parallel do reduction(+: total)
  do narrow = -120_1, 120_1
    total = total + 1
  end do
  if (total /= 241) error stop 7

  cube = 0
  !$omp parallel do collapse(3) schedule(static, 5) lastprivate(i, j, k)
  do k = 3, 1, -1
    do j = 1, 21, 2
      do i = 1, 4
        if (i == 2) cycle
        cube(i, j, k) = cube(i, j, k) + 1
        if (omp_get_thread_num() /= mod((((3 - k)*11 + j/2)*4 + i - 1)/5, threads)) error stop 8
      end do
    end do
  end do
  if (sum(cube) /= 99 .or. maxval(cube) /= 1 .or. any([i, j, k] /= [5, 23, 0])) error stop 9
  !$omp parallel do collapse(2) lastprivate(i, j)
  do j = 1, 21
    do i = 1, 4
      cube(i, j, 1) = 7
    end do
  end do
  if (any(cube(:, :, 1) /= 7) .or. i /= 5 .or. j /= 22) error stop 10

  total = 0
  !$omp parallel do collapse(2) reduction(+: total) private(k) lastprivate(j)
  do i = 1, 10
    k = 2*i
    do j = 1, i
      total = total + k
    end do
  end do
  if (total /= 770 .or. j /= 11) error stop 11

  next = 0
  !$omp parallel do ordered schedule(dynamic, 2)
  do i = 1, n
    if (mod(i, 5) == 0) cycle
    !$omp ordered
    next = next + 1
    order(next) = i
    !$omp end ordered
  end do
  if (next /= 83 .or. any(order(2:next) <= order(:next - 1))) error stop 12

  cube = 1
  !$omp parallel do ordered(2)
  do j = 2, 21
    do i = 2, 4
      !$omp ordered depend(sink: j - 1, i) depend(sink: j, i - 1)
      cube(i, j, 1) = cube(i - 1, j, 1) + cube(i, j - 1, 1)
      !$omp ordered depend(source)
    end do
  end do
  if (cube(4, 21, 1) /= 1771) error stop 13

  k = 5
  !$omp parallel do simd linear(k: 2)
  do i = 1, n
    hits(i) = k
    k = k + 2
  end do
  if (any(hits /= [(3 + 2*i, i = 1, n)]) .or. k /= 5 + 2*n) error stop 14
  !$omp simd
  do i = 1, n, 2
    hits(i) = 0
  end do
  if (i /= n + 2) error stop 15

  !$omp parallel do lastprivate(conditional: k) schedule(static, 1)
  do i = 1, n
    if (mod(i, 17) == 3) k = i
  end do
  if (k /= 88) error stop 16

  total = 0
  !$omp parallel do reduction(inscan, +: total)
  do i = 1, n
    total = total + i
    !$omp scan inclusive(total)
    hits(i) = total
    owner(i) = omp_get_thread_num()
  end do
  if (any(hits /= [(i*(i + 1)/2, i = 1, n)]) .or. total /= hits(n)) error stop 17
  if (owner(n) /= threads - 1) error stop 17
  total = 10
  !$omp simd reduction(inscan, +: total)
  do i = 1, n
    hits(i) = total
    !$omp scan exclusive(total)
    total = total + 1
  end do
  if (any(hits /= [(i + 9, i = 1, n)]) .or. total /= n + 10) error stop 18

  next = 0
  !$omp tile sizes(2, 2)
  do j = 1, 3
    do i = 1, 3
      next = next + 1
      order(next) = 10*j + i
    end do
  end do
  if (any(order(:9) /= [11, 12, 21, 22, 13, 23, 31, 32, 33])) error stop 19
  !$omp parallel do schedule(static, 1)
  !$omp unroll partial(4)
  do i = 1, n
    owner(i) = omp_get_thread_num()
  end do
  if (any(owner /= [(mod((i - 1)/4, threads), i = 1, n)])) error stop 20
contains
  subroutine orphaned(a)
    integer, intent(inout) :: a(:)
    integer :: i
    !$omp do
    do i = 1, size(a)
      a(i) = a(i) + 1
    end do
  end subroutine
end program
