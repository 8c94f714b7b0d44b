! Whether code runs on the host is known only at run time.
! FLAGS: -fopenmp
! ENV: PYFLANG_DEVICE={cpu,sim}
program variants_on_devices
  use omp_lib
  implicit none
  logical :: on_host, answer
  integer :: threads

  if (is_away()) error stop 1
  !$omp target map(from: on_host, answer, threads)
  on_host = omp_is_initial_device()
  answer = is_away()
  !$omp begin metadirective when(device={kind(nohost)}: parallel num_threads(2))
  !$omp atomic write
  threads = omp_get_num_threads()
  !$omp end metadirective
  !$omp end target
  if ((answer .eqv. on_host) .or. threads /= merge(1, 2, on_host)) error stop 2
contains
  logical function yes()
    yes = .true.
  end function
  logical function is_away()
    !$omp declare variant(yes) match(device={kind(nohost)})
    is_away = .false.
  end function
end program
