program main
  use series
#ifdef WITH_MPI
  use mpi
#endif
  implicit none
  integer :: rank = 0, ranks = 1, total, threads, status
#ifdef WITH_MPI
  call mpi_init(status)
  call mpi_comm_rank(mpi_comm_world, rank, status)
  call mpi_comm_size(mpi_comm_world, ranks, status)
#endif
  call add_squares(1 + 100 * rank / ranks, 100 * (rank + 1) / ranks, total, threads)
#ifdef WITH_MPI
  call mpi_allreduce(mpi_in_place, total, 1, mpi_integer, mpi_sum, mpi_comm_world, status)
  call mpi_finalize(status)
#endif
  if (rank == 0) print '(i0, " from ", i0, " x ", i0)', total, ranks, threads
end program
