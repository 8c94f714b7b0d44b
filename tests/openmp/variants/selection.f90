! Variants, allocators, and the directives that only inform.
! BUILD: -fopenmp={libgomp,libomp}
! STDERR: selection.f90:72:9: warning: last words
module versions
  implicit none
  !$omp assumes no_parallelism
contains
  integer function on_threads()
    on_threads = 2
  end function
  integer function dispatched()
    dispatched = 3
  end function
  integer function version()
    !$omp declare variant(on_threads) match(construct={parallel})
    !$omp declare variant(dispatched) match(construct={dispatch}, device={kind(host)})
    !$omp declare simd notinbranch
    version = 1
  end function
end module

program variants
  use omp_lib
  use versions
  implicit none
  integer :: got, i, threads(4)
  real :: small(3)
  real, allocatable :: a(:)
  logical :: wide
  integer(omp_allocator_handle_kind) :: paged

  if (version() /= 1) error stop 1
  !$omp parallel
  if (version() /= 2) error stop 2
  !$omp end parallel
  do i = 0, 1
    !$omp dispatch novariants(i == 1)
    got = version()
    if (got /= 3 - 2*i) error stop 3
  end do

  do got = 1, 2
    wide = got == 2
    !$omp metadirective when(device={kind(gpu)}: teams distribute) &
    !$omp   when(user={condition(wide)}: parallel do num_threads(2)) otherwise(simd)
    do i = 1, 4
      if (i > 0) go to 10
10    threads(i) = omp_get_num_threads()
    end do
    if (any(threads /= got)) error stop 4
  end do
  !$omp begin metadirective when(implementation={vendor(pyflang)}: parallel num_threads(3))
  if (omp_get_num_threads() /= 3) error stop 5
  !$omp end metadirective

  paged = omp_init_allocator(omp_default_mem_space, 1, [omp_alloctrait(omp_atk_alignment, 4096)])
  !$omp parallel private(small) firstprivate(i) allocate(paged: small) allocate(align(256): i)
  if (mod(loc(small), 4096) /= 0 .or. mod(loc(i), 256) /= 0) error stop 6
  !$omp end parallel
  !$omp allocators allocate(paged: a)
  allocate (a(5), source=2.0)
  if (mod(loc(a), 4096) /= 0 .or. any(a /= 2)) error stop 7
  deallocate (a)
  !$omp allocate(a) align(1024)
  allocate (a(7))
  if (mod(loc(a), 1024) /= 0) error stop 8
  call omp_destroy_allocator(paged)

  !$omp assume holds(got > 0)
  !$omp nothing
  !$omp end assume
  !$omp error at(execution) severity(warning) message('last words')
end program
! NEEDS-ROUTINE: omp_alloc
