! BUILD: -fopenmp={libgomp,libomp}
! ENV: OMP_NUM_THREADS={1,3} PYFLANG_DEVICE={cpu,sim}
program regions
  use omp_lib
  implicit none
  integer, parameter :: n = 50
  integer :: x, y, a(n), b(n, n), seed(2), i, j, k, total, teams(4)
  integer, allocatable :: scratch(:)
  integer, target :: reachable
  logical :: on_host, inner_on_host(2)

  x = 42
  !$omp target private(x) map(tofrom: y)
  x = 84
  y = x
  !$omp end target
  if (x /= 42 .or. y /= 84) error stop 'private'

  seed = [1, 2]
  !$omp target firstprivate(seed) map(from: on_host)
  x = x + 1
  seed = seed + x
  a = sum(seed)
  on_host = omp_is_initial_device()
  !$omp end target
  if (x /= 42 .or. any(seed /= [1, 2]) .or. any(a /= 89)) error stop 'firstprivate'
  if (on_host .neqv. omp_get_num_devices() == 0) error stop 'where it ran'

  !$omp target parallel do num_threads(2)
  do i = 1, 2
    inner_on_host(i) = omp_is_initial_device()
  end do
  if (any(inner_on_host .neqv. on_host)) error stop 'where its threads ran'

  total = 1
  !$omp target teams distribute parallel do collapse(2) reduction(+:total) lastprivate(k)
  do j = 1, n
    do i = 1, n
      b(i, j) = i
      total = total + i
      k = i + j
    end do
  end do
  if (total /= 1 + sum(b) .or. total /= 63751 .or. k /= 2*n) error stop 'combined'

  !$omp target teams loop
  do j = 1, n
    !$omp loop bind(parallel)
    do i = 1, n
      b(i, j) = j
    end do
  end do
  if (any(b(3, :) /= [(j, j=1, n)])) error stop 'loop'

  teams = 0
  !$omp target teams num_teams(4) thread_limit(2)
  teams(omp_get_team_num() + 1) = omp_get_num_teams()
  !$omp end target teams
  if (any(teams /= 4)) error stop 'teams'

  !$omp target defaultmap(tofrom: scalar) defaultmap(firstprivate: aggregate)
  x = 7
  seed = 0
  !$omp end target
  if (x /= 7 .or. any(seed /= [1, 2])) error stop 'defaultmap'

  !$omp target data map(to: scratch)
  !$omp target map(to: scratch)
  allocate (scratch(3), source=4)
  !$omp end target
  !$omp target
  reachable = sum(scratch)
  deallocate (scratch)
  !$omp end target
  !$omp end target data
  if (reachable /= 12 .or. allocated(scratch)) error stop 'allocated on the device'

  a = 0
  do k = 1, 5
    !$omp target nowait map(a(10*k - 9:10*k)) depend(inout: x)
    a(10*k - 9:10*k) = k
    !$omp end target
  end do
  !$omp taskwait
  if (sum(a) /= 150) error stop 'nowait'
end program
