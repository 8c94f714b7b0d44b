! ALLOCATE draws on an allocator's pool until the storage is released, by whatever means.
! BUILD: -fopenmp={libgomp,libomp}
program allocator_pools
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind) :: pool, spilling
  real, allocatable :: a(:), b(:), c(:)
  integer :: round
  pool = omp_init_allocator(omp_default_mem_space, 2, &
    [omp_alloctrait(omp_atk_pool_size, 5000), omp_alloctrait(omp_atk_fallback, omp_atv_null_fb)])
  do round = 1, 3
    if (.not. fits(a, pool)) error stop 1
    if (fits(b, pool)) error stop 8
    call move_alloc(a, c)
    if (fits(b, pool)) error stop 2
    deallocate (c)
    call leave_scope
  end do
  spilling = omp_init_allocator(omp_default_mem_space, 3, [omp_alloctrait(omp_atk_pool_size, 5000), &
    omp_alloctrait(omp_atk_fallback, omp_atv_allocator_fb), omp_alloctrait(omp_atk_fb_data, pool)])
  if (.not. fits(a, spilling)) error stop 4
  if (.not. fits(b, spilling)) error stop 5
  if (fits(c, spilling)) error stop 6
  call omp_destroy_allocator(spilling)
  if (.not. fits(c, pool)) error stop 7
  call omp_destroy_allocator(pool)
  deallocate (a, b, c)
contains
  logical function fits(array, allocator)
    real, allocatable :: array(:)
    integer(omp_allocator_handle_kind) :: allocator
    integer :: status
    !$omp allocators allocate(allocator: array)
    allocate (array(1000), stat=status)
    fits = status == 0
  end function
  subroutine leave_scope
    real, allocatable :: own(:)
    if (.not. fits(own, pool)) error stop 3
  end subroutine
end program
! NEEDS-ROUTINE: omp_alloc
