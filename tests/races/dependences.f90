! FLAGS: -fopenmp -fopenacc
! COMPILE-ONLY
subroutine carried(a, u, n)
  integer :: n, i, j
  real :: a(n), u(n, n), w(n), s
  !$omp parallel do
  do i = 2, n
    ! WARNING@+1: iteration i reads the element of 'a' that iteration i-1 writes; add ordered(1)
    a(i) = a(i - 1) + 1  ! NOTE: it is written here
  end do
  !$omp parallel do
  do j = 1, n - 1
    do i = 1, n
      u(i, j) = u(i, j + 1)  ! WARNING: that iteration j+1 writes
    end do
  end do
  !$omp parallel do
  do i = n, 3, -2
    a(i) = 1
    a(i - 2) = 2  ! WARNING: iteration i writes the element of 'a' that iteration i-2 writes
  end do
  !$omp simd
  do i = 5, n
    a(i) = a(i - 4)  ! WARNING: add safelen(4)
  end do
  !$acc parallel loop collapse(2)
  do j = 2, n
    do i = 2, n
      u(i, j) = u(i - 1, j)  ! WARNING: make the loop seq
    end do
  end do
  !$acc kernels
  !$acc loop independent
  do j = 2, n
    u(:, j) = u(:, j - 1)  ! WARNING: make the loop seq
  end do
  !$acc end kernels
  !$acc parallel loop
  do j = 1, n
    w = u(:, j)  ! WARNING: add private(w)
    u(:, j) = w(n:1:-1)
  end do
  do concurrent (i = 2:n)
    a(i) = a(i - 1)  ! NOTE: use a plain DO
    s = s + u(i, 1)  ! NOTE: add reduce(+:s)
    ! WARNING@-3: share and change 'a' and 's'; add reduce(+:s)
  end do
end subroutine

subroutine orphaned(a, n)
  integer :: n, i
  real :: a(n)
  !$omp do
  do i = 2, n
    a(i) = a(i - 1)  ! WARNING: that iteration i-1 writes
  end do
end subroutine
