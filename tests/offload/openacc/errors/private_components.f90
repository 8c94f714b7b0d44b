! FLAGS: -fopenacc --offload-arch=sm_80
subroutine private_components(a)
  type :: list
    real, allocatable :: items(:)
  end type
  type(list), save :: x
  real :: a(9)
  ! ERROR@+1: 'x' has allocatable components, and cannot be private on a GPU
  !$acc parallel loop firstprivate(x)
  do i = 1, 9
    a(i) = x%items(i)
  end do
end subroutine

subroutine also_mapped(a)
  type :: list
    real, allocatable :: items(:)
  end type
  type(list), save :: x
  real :: a(9)
  !$acc parallel copy(x)
  ! ERROR@+1: 'x' has allocatable components, and cannot be private on a GPU
  !$acc loop private(x)
  do i = 1, 9
    x%items(1) = a(i)
    a(i) = 2 * x%items(1)
  end do
  !$acc end parallel
end subroutine
