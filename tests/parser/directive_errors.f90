! FLAGS: -fopenmp -fopenacc
subroutine ends
  !$omp parallel do
  do i = 1, 2
  end do
  !$omp end do                            ! ERROR: the directive before it is 'parallel do'
  !$omp critical (a)
  !$omp end critical (b)                  ! ERROR: must have the same name
  !$omp section                           ! ERROR: directly inside 'sections'
  !$omp threadprivate(x)                  ! ERROR: belongs among the declarations
  !$acc parallel loop                     ! ERROR: must be followed by a DO loop
  x = 1
  !$omp single                            ! ERROR: has no '!$omp end single'
end subroutine

subroutine clauses
  !$omp paralel                           ! ERROR: did you mean 'parallel'?
  !$omp end parallel
  !$omp parallel privat(x)                ! ERROR: did you mean 'private'?
  !$omp parallel schedule(static)         ! ERROR: 'schedule' is not allowed on 'parallel'
  !$omp parallel if(p) if(q)              ! ERROR: may appear only once
  !$omp parallel reduction(x)             ! ERROR: expected an operator and a colon
  !$omp parallel private(x + 1)           ! ERROR: expected a variable
  !$omp parallel num_threads              ! ERROR: needs an argument
  !$omp do schedule(statik)               ! ERROR: did you mean 'static'?
  !$omp target map(tofro: x)              ! ERROR: did you mean 'tofrom'?
  !$acc loop seq(1)                       ! ERROR: takes no argument
  !$acc data copy(a(1:n)                  ! ERROR: this '(' is never closed
end subroutine
