! Freed blocks are handed out again, on any thread, and none of them twice.
! BUILD: -O0 -fopenmp
! STDERR: storage is deallocated twice
! EXIT: 2
program recycling
  implicit none
  type :: block
    integer(1), allocatable :: bytes(:)
  end type
  type(block) :: blocks(3000)
  integer, pointer :: one, other
  integer :: i, round

  do round = 1, 12
    !$omp parallel do schedule(static, round)
    do i = 1, size(blocks)
      if (mod(i, 3) == mod(round, 3)) cycle
      if (allocated(blocks(i)%bytes)) deallocate (blocks(i)%bytes)
      allocate (blocks(i)%bytes(mod(i*round, 1500)), source=int(mod(i, 127), 1))
    end do
    do i = 1, size(blocks)
      if (.not. allocated(blocks(i)%bytes)) cycle
      if (any(blocks(i)%bytes /= mod(i, 127))) error stop 1
    end do
  end do
  allocate (one)
  other => one
  deallocate (one)
  deallocate (other)
end program
