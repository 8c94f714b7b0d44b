! FLAGS: -fopenmp -fopenacc
! COMPILE-ONLY
subroutine read_before_set(a, n, scale)
  integer :: n, i
  real :: a(n), scale, s, offset
  s = 0
  offset = 1
  !$omp parallel do private(scale, s)
  do i = 1, n  ! WARNING@-1: private copies of 'scale' and 's'
    a(i) = scale*a(i)  ! NOTE: private 'scale' is read before it is set; use firstprivate(scale)
    s = s + a(i)  ! NOTE: use reduction(+:s) instead
  end do
  !$omp parallel default(private) shared(a)
  !$omp master
  a(1) = offset  ! WARNING: add firstprivate(offset)
  !$omp end master
  !$omp end parallel
  !$acc parallel loop private(scale)
  do i = 1, n
    a(i) = scale  ! WARNING: remove private(scale)
  end do
end subroutine

subroutine expected_after(a, n)
  integer :: n, i, j
  real :: a(n), t, last, s, x
  !$omp parallel do private(t)
  do i = 1, n  ! WARNING@-1: private copies of 't' and 'i'
    t = 2*a(i)
    a(i) = t
  end do
  print *, t  ! NOTE: sets only a private copy of 't'; use lastprivate(t) instead
  print *, i  ! NOTE: add lastprivate(i)
  last = 0
  !$omp parallel do private(last)
  do j = 1, n
    last = a(j)
  end do
  print *, last  ! WARNING: use lastprivate(last) instead
  s = 0
  !$acc parallel loop
  do j = 1, n
    s = s + a(j)
  end do
  print *, s  ! WARNING: add reduction(+:s)
  !$omp target
  x = sum(a)
  !$omp end target
  print *, x  ! WARNING: add map(tofrom: x)
end subroutine

real function returned(a, n) result(s)
  integer :: n, i
  real :: a(n)
  s = 0
  !$acc parallel loop
  do i = 1, n
    s = s + a(i)  ! WARNING: add reduction(+:s)
  end do
end function
