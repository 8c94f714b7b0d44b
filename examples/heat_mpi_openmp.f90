! Heat flows along a rod. Each MPI rank has a piece of it, and shares that among its threads.
!   OMPI_FC=pyflang mpifort -fopenmp heat_mpi_openmp.f90 && mpirun -n 2 ./a.out
program heat
  use mpi_f08
  use omp_lib
  implicit none
  integer, parameter :: cells = 1200, steps = 500
  real(8), allocatable :: t(:), next(:)
  real(8) :: energy
  integer :: rank, ranks, support, left, right, n, i, step, threads

  call mpi_init_thread(mpi_thread_funneled, support)
  call mpi_comm_rank(mpi_comm_world, rank)
  call mpi_comm_size(mpi_comm_world, ranks)
  left = merge(mpi_proc_null, rank - 1, rank == 0)
  right = merge(mpi_proc_null, rank + 1, rank == ranks - 1)

  n = cells * (rank + 1) / ranks - cells * rank / ranks
  allocate (t(0:n + 1), next(n), source=0d0)
  t(1:n) = [(sin(0.01d0 * (cells * rank / ranks + i))**2, i = 1, n)]

  do step = 1, steps
    call mpi_sendrecv(t(n), 1, mpi_real8, right, 0, t(0), 1, mpi_real8, left, 0, &
                      mpi_comm_world, mpi_status_ignore)
    call mpi_sendrecv(t(1), 1, mpi_real8, left, 1, t(n + 1), 1, mpi_real8, right, 1, &
                      mpi_comm_world, mpi_status_ignore)
    !$omp parallel do
    do i = 1, n
      next(i) = t(i) + 0.25d0 * (t(i - 1) - 2 * t(i) + t(i + 1))
    end do
    t(1:n) = next
  end do

  energy = 0
  threads = 0
  !$omp parallel do reduction(+: energy) reduction(max: threads)
  do i = 1, n
    energy = energy + t(i)**2
    threads = omp_get_num_threads()
  end do
  call mpi_allreduce(mpi_in_place, energy, 1, mpi_real8, mpi_sum, mpi_comm_world)
  if (rank == 0) print '(a, f0.6, /, i0, a, i0, a)', 'energy = ', energy, ranks, ' ranks of ', threads, ' threads'
  call mpi_finalize()
end program
