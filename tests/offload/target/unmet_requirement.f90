! A device that cannot meet the requirements is not used.
! FLAGS: -fopenmp
! ENV: PYFLANG_DEVICE=sim
! NO-GPU: the requirement leaves the program without code for one
program unmet_requirement
  use omp_lib
  !$omp requires reverse_offload
  logical :: on_host(2) = .false.
  !$omp target
  on_host(1) = omp_is_initial_device()
  !$omp target device(ancestor: 1)
  on_host(2) = .true.
  !$omp end target
  !$omp end target
  if (.not. all(on_host) .or. omp_get_num_devices() /= 0) error stop
end program
