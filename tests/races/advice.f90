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
