! Coarrays beside MPI, OpenMP and OpenACC.
program mixed
  use mpi
  use omp_lib
  use openacc
  implicit none
  integer :: rank, total, status, i, other, threads(2)[*]
  integer, allocatable :: a(:)[:]

  call mpi_init(status)
  call mpi_comm_rank(mpi_comm_world, rank, status)
  if (this_image() /= rank + 1) error stop 1
  other = 2 - rank
  allocate (a(100)[*], source=0)

  call acc_set_device_num(this_image() - 1, acc_get_device_type())
  !$acc data create(a)
  !$acc parallel loop
  do i = 1, 100
    a(i) = i * this_image()
  end do
  if (a(100) /= 0) error stop 2
  !$acc update self(a)
  !$acc end data

  !$omp parallel num_threads(2)
  threads(omp_get_thread_num() + 1)[other] = rank + 10 * omp_get_thread_num()
  !$omp end parallel
  sync all
  if (any(threads /= other - 1 + [0, 10])) error stop 3

  call mpi_allreduce(a(100)[other], total, 1, mpi_integer, mpi_sum, mpi_comm_world, status)
  if (total /= 300) error stop 4
  call mpi_finalize(status)
  sync all
  print '(a)', 'passed'
end program
