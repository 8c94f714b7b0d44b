! A private copy has the allocations that its dynamic type adds.
! FLAGS: -fopenmp
! VALGRIND
! ENV: OMP_NUM_THREADS=1
module shapes
  type base
    integer :: tag = 3
  end type
  type, extends(base) :: extended
    real, allocatable :: work(:)
    class(base), allocatable :: next
  end type
contains
  subroutine check(x, depth)
    class(base) :: x
    integer :: depth
    select type (x)
    type is (extended)
      if (x%tag /= 3 .or. .not. allocated(x%work)) error stop 1
      if (lbound(x%work, 1) /= -2 .or. (allocated(x%next) .neqv. depth > 0)) error stop 2
      x%work = 0
    class default
      error stop 3
    end select
  end subroutine
end module

program polymorphic_copies
  use shapes
  type(extended) :: model
  class(base), allocatable :: one, many(:)
  allocate (model%work(-2:5), source=1.)
  model%tag = 9
  allocate (many(3), source=model)
  allocate (model%next, source=many(1))
  one = model
  !$omp parallel private(one, many)
  call check(one, 1)
  call check(many(3), 0)
  select type (one)
  type is (extended)
    call check(one%next, 0)
  end select
  !$omp end parallel
  deallocate (one, many, model%work, model%next)
end program
