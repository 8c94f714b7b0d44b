! Each of MPI's three interfaces, with sections, user operations and device buffers.
subroutine through_header(other)
  implicit none
  include 'mpif.h'
  integer :: other, status(mpi_status_size), error, got
  character(5) :: word
  call mpi_sendrecv(10 + other, 1, mpi_integer, other, 7, got, 1, mpi_integer, other, 7, &
                    mpi_comm_world, status, error)
  if (got /= 11 - other .or. status(mpi_tag) /= 7) error stop 1
  word = merge('first', 'other', other == 1)
  call mpi_bcast(word, 5, mpi_character, 0, mpi_comm_world, error)
  call mpi_allreduce(mpi_in_place, got, 1, mpi_integer, mpi_sum, mpi_comm_world, error)
  if (word /= 'first' .or. got /= 21 .or. mpi_wtime() < 0) error stop 2
end subroutine

subroutine through_module(other)
  use mpi
  implicit none
  integer :: other, error, requests(2), bytes, length
  real(8) :: out(4), in(4)
  character(mpi_max_processor_name) :: name
  out = other
  in = -1
  !$acc data copyin(out) copy(in)
  !$acc kernels
  out = out + 5
  !$acc end kernels
  !$acc host_data use_device(out, in)
  call mpi_irecv(in, 4, mpi_real8, other, 0, mpi_comm_world, requests(1), error)
  call mpi_isend(out, 4, mpi_real8, other, 0, mpi_comm_world, requests(2), error)
  !$acc end host_data
  call mpi_waitall(2, requests, mpi_statuses_ignore, error)
  if (any(in /= -1)) error stop 3  ! the message went to the device's copy
  !$acc end data
  if (any(in /= 6 - other)) error stop 4
  call mpi_sizeof(out, bytes, error)
  call mpi_get_processor_name(name, length, error)
  if (bytes /= 8 .or. length /= len_trim(name)) error stop 5
end subroutine

program through_f08
  use mpi_f08
  use iso_c_binding
  implicit none
  type(mpi_comm) :: copy
  type(mpi_status) :: status
  type(mpi_op) :: digits
  integer :: rank, grid(3, 3), n
  call mpi_init()
  call mpi_comm_dup(mpi_comm_world, copy)
  call mpi_comm_rank(copy, rank)
  if (copy == mpi_comm_world .or. .not. copy /= mpi_comm_null) error stop 6
  grid = rank
  call mpi_sendrecv(grid(1, :), 3, mpi_integer, 1 - rank, 3, grid(3, :), 3, mpi_integer, &
                    1 - rank, 3, copy, status)
  if (any(grid(3, :) /= 1 - rank) .or. any(grid(:2, :) /= rank)) error stop 7
  if (status%mpi_source /= 1 - rank) error stop 8
  call mpi_op_create(append, .false., digits)
  call mpi_allreduce(rank + 1, n, 1, mpi_integer, digits, copy)
  if (n /= 12) error stop 9
  call through_header(1 - rank)
  call through_module(1 - rank)
  call mpi_finalize()
  print '(a)', 'passed'
contains
  subroutine append(in, inout, length, type)
    type(c_ptr), value :: in, inout
    integer :: length
    type(mpi_datatype) :: type
    integer, pointer :: a, b
    call c_f_pointer(in, a)
    call c_f_pointer(inout, b)
    b = 10 * a + b
  end subroutine
end program
