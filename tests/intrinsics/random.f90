! FLAGS: -fopenmp
program random
  use omp_lib
  implicit none
  integer, parameter :: n = 100003
  integer :: seed(33), saved(8), length, i
  real(8) :: x(n), y(n), by_thread(1000, 0:1)
  real :: single(n), again(n)
  real(selected_real_kind(18)) :: extended(50)
  real(16) :: quad(50)

  call random_seed(size=length)
  if (length /= 8) error stop 1
  seed = 0
  call random_seed(put=seed)
  call random_number(x)
  if (minval(x) < 0 .or. maxval(x) >= 1) error stop 2
  if (abs(sum(x)/n - 0.5) > 0.005 .or. abs(sum((x - 0.5)**2)/n - 1/12.0) > 0.002) error stop 3
  if (abs(sum((x(2:) - 0.5)*(x(:n - 1) - 0.5)))/n > 0.002) error stop 4

  ! The sequence does not depend on how it is asked for.
  call random_seed(put=seed)
  call random_number(y(1))
  call random_number(y(2:500))
  call random_number(y(n:501:-1))
  if (any(y(:500) /= x(:500)) .or. any(y(n:501:-1) /= x(501:))) error stop 5
  call random_seed(get=saved)
  call random_number(single)
  call random_seed(put=saved)
  do i = 1, n
    call random_number(again(i))
  end do
  if (any(single /= again) .or. maxval(single) >= 1) error stop 6

  ! Seeds that are neighbours give unrelated streams.
  do i = 1, 8
    seed = 0
    seed(i) = 1
    call random_seed(put=seed)
    call random_number(y)
    if (abs(sum((x - 0.5)*(y - 0.5)))/n > 0.002 .or. any(x(:1000) == y(1))) error stop 7
  end do

  call random_number(extended)
  call random_number(quad)
  if (any(extended < 0 .or. extended >= 1 .or. quad < 0 .or. quad >= 1)) error stop 8
  if (all(extended == dble(extended)) .or. all(quad == dble(quad))) error stop 9
  if (kind(extended) /= kind(quad) .and. all(quad == real(quad, kind(extended)))) error stop 9

  by_thread = 0
  !$omp parallel num_threads(2)
  call random_number(by_thread(:, omp_get_thread_num()))
  !$omp end parallel
  if (any(by_thread == 0) .or. any(by_thread(:, 0) == by_thread(:, 1))) error stop 10

  call random_init(.true., .true.)
  call random_number(x(1))
  call random_init(.true., .true.)
  call random_number(x(2))
  call srand(1)
  if (x(1) /= x(2) .or. irand() /= 16807) error stop 11
end program
