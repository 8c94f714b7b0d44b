! FLAGS: -fopenacc -fopenmp --offload-arch=sm_80
module host_only
  integer :: counter
  type :: shape
  contains
    procedure, nopass :: next
  end type
contains
  integer function next()
    counter = counter + 1 ! ERROR: 'counter' has no copy on the GPU
    next = 1
  end function
end module

subroutine errors(object, n, x)
  use host_only
  use omp_lib
  class(shape) :: object
  real(16) :: quad
  character(8) :: text
  !$acc serial
  read *, n ! ERROR: READ cannot run on a GPU
  write (text, *) n ! ERROR: an internal file cannot run on a GPU
  write (*, *, iostat=i) n ! ERROR: IOSTAT=, ERR= or END= cannot run on a GPU
  close (n) ! ERROR: input or output other than PRINT and WRITE cannot run on a GPU
  call random_number(x) ! ERROR: RANDOM_NUMBER or its seed cannot run on a GPU
  call cpu_time(x) ! ERROR: 'cpu_time' cannot run on a GPU
  n = object%next() ! ERROR: a call through a procedure pointer
  n = next()
  !$acc end serial
  !$omp target map(quad)
  quad = quad*2 ! ERROR: a real of kind 10 or 16 cannot run on a GPU
  x = omp_get_wtime() ! ERROR: 'omp_get_wtime' cannot run on a GPU
  call inner() ! ERROR: 'inner' uses variables of its host
  !$omp end target
contains
  subroutine inner()
    n = 0
  end subroutine
end subroutine
