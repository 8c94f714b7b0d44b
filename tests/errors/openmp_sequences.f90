! FLAGS: -fopenmp
subroutine sections(given)
  integer :: given(30), a(30), whole(30)
  integer, target :: b(30)
  integer, pointer :: p(:)
  !$omp target data map(a(1:4), given(1:4))
  !$omp target map(a(3:9), given(8:9))  ! ERROR: not within the part of 'a' that is mapped
  !$omp end target
  !$omp end target data
  !$omp target data map(b(1:4))
  p => b
  !$omp target map(p(4:23), p(25:26))       ! ERROR: not within the part of 'b'
  !$omp end target
  !$omp end target data
  !$omp target enter data map(to: whole)
  !$omp target data map(whole(1:4))
  !$omp target map(whole(8:9))
  !$omp end target
  !$omp end target data
end

subroutine allocators(first, second)
  use omp_lib
  integer(omp_allocator_handle_kind) :: first, second
  real, allocatable :: freed(:), kept(:)
  !$omp allocators allocate(first: freed)
  allocate (freed(3))
  deallocate (freed)
  call omp_destroy_allocator(first)
  !$omp allocators allocate(second: kept)
  allocate (kept(3))
  kept = 1
  call omp_destroy_allocator(second)    ! ERROR: deallocate 'kept' before destroying its allocator
end
