! FLAGS: -fopenacc -fopenmp -fdo-concurrent=device
! WITH: inputs/meshes.f90
! ENV: PYFLANG_DEVICE={cpu,sim}
! The host sees what kernels allocate, assign and deallocate.
program reallocation
  use meshes
  implicit none
  type reference
    type(row), pointer :: target
  end type
  type owner
    type(reference), allocatable :: to
  end type
  type(owner) :: old, new
  type(row), target :: a(3), b(3)
  type(mesh) :: m(2)
  type(link) :: l
  integer, target :: pool(4)
  integer, allocatable :: whole(:)
  integer :: i

  do concurrent(i=1:3)
    a(i) = make(i)
  end do
  if (lbound(a(3)%c, 1) /= 0 .or. any(a(3)%c /= [3, 3, 3, 3]) .or. allocated(a(3)%spare)) error stop 1

  b(1)%c = [7, 8]
  b(2)%spare = [integer ::]
  b(3)%c = [9]
  !$omp target teams loop map(a, b)
  do i = 1, 3
    a(i) = b(i)
  end do
  if (lbound(a(1)%c, 1) /= 1 .or. any(a(1)%c /= [7, 8])) error stop 2
  if (allocated(a(2)%c) .or. size(a(2)%spare) /= 0 .or. any(a(3)%c /= [9])) error stop 3

  m(1)%rows = [make(5)]
  do concurrent(i=1:2)
    m(i)%rows = [make(i), make(2*i)]
  end do
  if (size(m(1)%rows) /= 2 .or. sum(m(2)%rows(2)%c) /= 20) error stop 4

  ! Data of the same size stays where a data region has put it.
  !$acc data copy(a, a(1)%c)
  !$acc parallel loop
  do i = 1, 1
    a(i) = make(1)
  end do
  !$acc serial
  a(1)%c(1) = 4
  !$acc end serial
  !$acc end data
  if (lbound(a(1)%c, 1) /= 0 .or. any(a(1)%c /= [1, 4])) error stop 5

  !$acc parallel loop
  do i = 2, 3
    a(i)%c = [i, i, i]
    if (allocated(a(i)%spare)) deallocate (a(i)%spare)
  end do
  if (any(a(2)%c /= [2, 2, 2]) .or. allocated(a(2)%spare)) error stop 6

  !$acc serial
  allocate (whole(2), source=4)
  !$acc end serial
  if (any(whole /= [4, 4])) error stop 8

  pool = [1, 2, 3, 4]
  !$acc serial
  l%values => pool(2:3)
  !$acc end serial
  if (.not. associated(l%values, pool(2:3))) error stop 7

  ! What a replaced component pointed to lives on.
  allocate (old%to, new%to)
  old%to%target => b(1)
  new%to%target => b(1)
  !$acc serial
  old = new
  old%to%target = make(2)
  !$acc end serial
  if (any(b(1)%c /= [2, 2, 2]) .or. .not. associated(old%to%target, b(1))) error stop 9
end
