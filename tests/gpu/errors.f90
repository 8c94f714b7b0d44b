! FLAGS: -fopenacc -fopenmp --offload-arch=sm_80
module host_only
  integer :: counter
  !$omp threadprivate(counter)
contains
  integer function next()
    counter = counter + 1 ! ERROR: 'counter' is threadprivate, and has no copy on the GPU
    next = 1
  end function
end module

subroutine errors(n, x)
  use host_only
  real(16) :: quad
  character(8) :: text
  !$acc serial
  read *, n ! ERROR: READ from an external unit cannot run on a GPU
  write (*, *, iostat=i) n ! ERROR: IOSTAT=, ERR= or END= on an external unit cannot run on a GPU
  close (n) ! ERROR: input or output other than PRINT, WRITE, FLUSH and internal READ cannot run on a GPU
  call random_seed() ! ERROR: RANDOM_SEED or RANDOM_INIT cannot run on a GPU
  call date_and_time(text) ! ERROR: 'date_and_time' cannot run on a GPU
  n = next()
  !$acc end serial
  !$omp target map(quad)
  quad = quad*2 ! ERROR: a real of kind 10 or 16 cannot run on a GPU
  !$omp end target
end subroutine
