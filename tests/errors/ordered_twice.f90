! FLAGS: -fopenmp
!$omp do ordered
do i = 1, 9
  !$omp ordered
  !$omp end ordered
  !$omp ordered  ! ERROR: only one 'ordered' block
  !$omp end ordered
end do
!$omp do ordered(1)
do i = 1, 9
  !$omp ordered doacross(sink: i - 1)  ! ERROR: this would wait for ever
end do
end
