! FLAGS: -fopenmp
! COMPILE-ONLY
subroutine carried_within_an_iteration(a, b, n, m)
  real :: a(0:m, n), b(m, n)
  !$omp parallel do private(current)
  do i = 1, n
    do j = 0, m
      current = a(j, i)
      if (j > 0) b(j, i) = current - previous
      previous = current  ! WARNING: add private(previous)
    end do
  end do
end subroutine

subroutine carried_between_iterations(a, b, n)
  real :: a(n), b(n)
  previous = 0
  !$omp parallel do
  do i = 1, n
    b(i) = a(i) - previous
    previous = a(i)  ! WARNING: compute that anew or run them in order
  end do
end subroutine

subroutine reduced_inside_target()
  k = 0
  !$omp target
  !$omp teams loop reduction(+:k)
  do i = 1, 100
    k = k + i
  end do
  !$omp end target
  print *, k  ! WARNING: add map(tofrom: k)
end subroutine

subroutine implied_do_sets_its_index(a)
  real :: a(4)
  !$omp parallel private(k)
  !$omp single
  do k = 1, 4
    a(k) = k
  end do
  !$omp end single
  !$omp end parallel
  print *, (a(k), k = 1, 4)
end subroutine

subroutine no_clause_will_do(a, w, n)
  real :: a(n), w(*)
  type pair
    real :: sum, work
  end type
  type(pair) :: p
  !$omp parallel do shared(t)
  do i = 1, n
    t = a(i)  ! WARNING: add private(t), and take it out of 'shared'
    a(i) = t*t
  end do
  !$omp parallel do
  do i = 1, n
    w(1) = a(i)  ! WARNING: an assumed-size array cannot be copied, so use a local variable
    a(i) = w(1)**2
  end do
  !$omp parallel do
  do i = 1, n
    if (a(i) > 0) last = a(i)  ! WARNING: the rest read what another left
    a(i) = last
  end do
  !$omp parallel do
  do i = 1, n
    x = x + 0.1  ! WARNING: compute it from the loop's index
    a(i) = sin(x)
  end do
  !$omp parallel do
  do i = 1, n
    p%work = a(i)  ! WARNING: no clause takes a component
    p%sum = p%sum + p%work
  end do
end subroutine
