! FLAGS: -fopenmp
module restrictions
contains
  subroutine names(x, k)
    integer :: max
    associate (y => x)
      !$omp parallel private(y)  ! ERROR: it is an associate name
      !$omp end parallel
    end associate
    max = 3
    !$omp parallel reduction(max:k)  ! ERROR: 'max' is not the intrinsic here
    !$omp end parallel
    !$omp simd nontemporal(x, x)  ! ERROR: 'x' is listed twice
    do i = 1, 2
    end do
    !$omp parallel masked taskloop in_reduction(+:k)  ! ERROR: is not allowed on
    do i = 1, 2
    end do
  end
  subroutine host()
    common /blk/ z
    !$omp threadprivate(/blk/)
  contains
    subroutine inner()
      !$omp parallel copyin(/blk/)  ! ERROR: must be declared in this scope
      !$omp end parallel
    end
  end
  subroutine stepped(i, n)
    !$omp declare simd linear(i: n)  ! ERROR: a constant or a 'uniform' argument
  end
end module
subroutine placement(n)
  use omp_lib
  !$omp declare simd(omp_get_wtime)  ! ERROR: this must be 'placement'
  integer, save :: mine
  !$omp threadprivate(mine)
  !$omp task untied
  mine = 1  ! ERROR: an untied task may change threads
  !$omp end task
  !$omp target
  !$omp parallel private(n) allocate(n)  ! ERROR: this needs an allocator
  !$omp end parallel
  !$omp end target
  !$omp do collapse(2)
  do i = 1, 2
    n = omp_get_thread_num()  ! WARNING: should not be called between collapsed loops
    do j = 1, 2
    end do
  end do
  !$omp do ordered(1)  ! ERROR: cannot apply to generated loops
  !$omp tile sizes(2)
  do i = 1, 4
  end do
end

subroutine between_doacross_loops(a)
  real :: a(9, 9)
  !$omp do ordered(2)
  do j = 1, 9
    a(1, j) = 0
    do i = 1, 9  ! WARNING: code between the loops of 'ordered(n)'
    end do
  end do
end subroutine
