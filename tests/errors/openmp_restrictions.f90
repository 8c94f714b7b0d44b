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
