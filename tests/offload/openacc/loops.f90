! FLAGS: -fopenacc
! ENV: OMP_NUM_THREADS={1,2,5} PYFLANG_DEVICE={cpu,sim}
program loops
  implicit none
  integer, parameter :: n = 37
  integer :: a(n, n), b(n), seed(3), i, j, k, s, gangs
  integer, allocatable :: work(:)
  allocate (work(4))
  a = 0
  !$acc parallel loop gang
  do j = n, 1, -2
    !$acc loop worker vector
    do i = 1, j
      a(i, j) = a(i, j) + 1
    end do
  end do
  if (sum(a) /= 19**2) error stop 'triangle'

  !$acc parallel loop tile(4, *)
  do j = 1, n
    do i = 1, n
      a(i, j) = i - j
    end do
  end do
  if (any(a /= -transpose(a)) .or. a(n, 1) /= n - 1) error stop 'tile'

  !$acc parallel loop collapse(force:2)
  do j = 1, n
    k = 2*j
    do i = 1, n
      if (i == j) cycle
      a(i, j) = k
    end do
  end do
  if (sum(a) /= (n - 1)*n*(n + 1)) error stop 'collapse'

  i = -5
  k = 7
  seed = [1, 2, 3]
  !$acc parallel firstprivate(seed) copyout(b)
  k = k + 1
  seed = seed*2
  !$acc loop private(work)
  do i = 1, n
    work = i
    b(i) = sum(work) + k + seed(3)
  end do
  !$acc end parallel
  if (any(b /= [(4*j + 14, j=1, n)])) error stop 'private'
  if (i /= -5 .or. k /= 7 .or. any(seed /= [1, 2, 3])) error stop 'originals'

  gangs = 0
  b = 0
  !$acc parallel num_gangs(11) reduction(+:gangs)
  gangs = gangs + 1
  !$acc loop gang
  do i = 1, n
    b(i) = b(i) + 1
  end do
  !$acc end parallel
  if (gangs /= 11 .or. any(b /= 1)) error stop 'redundant'

  !$acc parallel loop gang num_gangs(n) firstprivate(k)
  do i = 1, n
    k = k + i
    b(i) = k
  end do
  if (any(b /= [(7 + j, j=1, n)])) error stop 'an iteration for each gang'

  b = 1
  a = 0
  !$acc parallel loop gang(dim:2) num_gangs(3, 2)
  do j = 1, n
    !$acc loop gang(dim:1)
    do i = 1, n
      a(i, j) = a(i, j) + 1
    end do
  end do
  if (any(a /= 1)) error stop 'dimensions'

  !$acc parallel loop gang(static:2) device_type(radeon) seq device_type(*) vector
  do i = 1, n
    if (i < 0) stop 3
    if (mod(i, 2) == 0) go to 10
    b(i) = 5
10  continue
    !$acc loop seq
    do j = 1, n
      if (j == 3) exit
      b(i) = b(i) + 1
    end do
  end do
  if (sum(b) /= 19*7 + 18*3) error stop 'branches'

  s = 0
  !$acc loop gang reduction(+:s)
  do i = 1, n
    s = s + i
  end do
  if (s /= 703) error stop 'orphan'

  b = 0
  s = 0
  !$acc parallel loop copy(s)
  do i = 1, 1000
    !$acc atomic update
    b(mod(i, 2) + 1) = b(mod(i, 2) + 1) + 1
    !$acc atomic capture
    s = s + 1
    k = s
    !$acc end atomic
    !$acc atomic
    b(3) = b(3) + k
  end do
  if (any(b(:3) /= [500, 500, 500500]) .or. s /= 1000) error stop 'atomic'
end program
