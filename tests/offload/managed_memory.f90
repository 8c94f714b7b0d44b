! FLAGS: -acc -mp=gpu -stdpar=gpu -gpu=cc80 -w
! ENV: PYFLANG_DEVICE={cpu,sim}
! NO-GPU: tests/gpu/test_managed.py runs it on the emulator alone
! Allocatables have no device copy, so no directive keeps the two sides apart.
module grids
  implicit none
  type grid
    real, allocatable :: u(:)
    integer, pointer :: p(:)
  end type
  type point
    real :: x, y
  end type
  real, allocatable :: weights(:), declared(:)
  !$acc declare create(declared)
contains
  pure real function weight(i)
    integer, intent(in) :: i
    weight = weights(i) + declared(i)
  end function
end module

program managed_memory
  use grids
  use openacc
  use iso_c_binding
  implicit none
  integer, parameter :: n = 64
  real, allocatable, target :: a(:), large(:), factor
  type(grid), allocatable :: g(:)
  type(point), allocatable :: points(:)
  integer, target :: fixed(n)
  integer :: i, k, status
  real :: total
  type(c_ptr) :: address

  allocate(a(n), source=1.0)
  if (.not. acc_is_present(a)) error stop 1
  !$acc data copyin(a)
  a = 2
  !$acc parallel loop present(a)
  do i = 1, n
    a(i) = a(i) + i
  end do
  if (a(n) /= n + 2) error stop 2
  !$acc update device(a(2:5))
  !$acc host_data use_device(a)
  address = c_loc(a)
  !$acc end host_data
  !$acc end data
  if (.not. c_associated(address, c_loc(a)) .or. a(1) /= 3) error stop 3

  ! Globals, a scalar, and storage that an assignment allocates or enlarges.
  weights = [(real(i), i = 1, n)]
  allocate(declared(n), source=0.5)
  factor = 2
  do k = 1, 40
    a = [a, 0.0]
  end do
  do concurrent (i = 1:n)
    a(i + 40) = factor*weight(i)
  end do
  if (a(n + 40) /= 2*n + 1 .or. a(1) /= 3) error stop 4

  ! A structure with components is mapped, so it may point to data that is not managed.
  allocate(g(2), points(n))
  allocate(g(1)%u(n), g(2)%u(n), g(1)%p(n))
  g(2)%p => fixed
  do concurrent (i = 1:n, k = 1:2)
    g(k)%u(i) = k
    g(k)%p(i) = i
  end do
  !$omp target teams distribute parallel do map(to: points)
  do i = 1, n
    points(i) = point(g(2)%u(i), g(1)%p(i))
  end do
  if (fixed(n) /= n .or. points(n)%x /= 2 .or. points(n)%y /= n) error stop 5

  ! A kernel may give a component other storage.
  do concurrent (k = 1:2)
    g(k)%u = [(real(k), i = 1, k)]
  end do
  if (size(g(2)%u) /= 2 .or. any(g(2)%u /= 2)) error stop 6

  ! A block is not reused while a queue may still write to it.
  do k = 1, 12
    allocate(large(100000*k))
    !$acc parallel loop async(1)
    do i = 1, n
      large(i) = -1
    end do
    deallocate(large)
    allocate(large(100000*k), source=1.0)
    !$acc wait
    total = 0
    do concurrent (i = 1:n) reduce(+: total)
      total = total + large(i)
    end do
    if (total /= n) error stop 7
    deallocate(large)
  end do

  !$acc enter data copyin(a)
  !$acc kernels async(2)
  a(:) = 7
  !$acc end kernels
  !$acc exit data copyout(a)
  if (any(a /= 7)) error stop 8

  allocate(large(2_8**58), stat=status)
  if (status == 0) error stop 9
end program
