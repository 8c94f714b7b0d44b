! Derived types on the device: attachment, and the components that come along by themselves.
! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE=sim
program components
  use openacc
  use iso_c_binding
  implicit none
  type :: field
    integer :: n
    real, allocatable :: values(:)
    real, pointer :: view(:) => null()
  end type
  type :: fixed
    integer :: before(100), a(5), b(5)
  end type
  type(field), target :: f, many(3)
  type(fixed) :: x
  real, target :: first(4), second(4)
  type(c_ptr) :: address
  integer :: i, k

  f%n = 4
  allocate (f%values(0:3), source=1.0)
  !$acc enter data copyin(f)
  !$acc enter data copyin(f%values)
  !$acc parallel loop present(f)
  do i = 1, f%n
    f%values(i - 1) = f%values(i - 1) + lbound(f%values, 1) + i
  end do
  !$acc update self(f)
  if (any(f%values /= 1)) error stop 'the host kept its own pointer'
  !$acc host_data use_device(f%values)
  address = c_loc(f%values)
  !$acc end host_data
  if (.not. c_associated(address, acc_deviceptr(f%values))) error stop 'use_device'

  first = 0; second = 0
  !$acc data copy(first, second)
  do k = 1, 2
    f%view => first
    if (k == 2) f%view => second
    !$acc enter data attach(f%view)
    !$acc kernels
    f%view = k
    !$acc end kernels
    !$acc exit data detach(f%view)
  end do
  if (any(first /= 0)) error stop 'attached to the host'
  !$acc end data
  if (any(first /= 1) .or. any(second /= 2)) error stop 'attach'
  !$acc exit data copyout(f%values, f)
  if (any(f%values /= [2, 3, 4, 5]) .or. .not. associated(f%view, second)) error stop 'copyout'

  !$acc serial
  f%view(1) = second(2) + 1
  !$acc end serial
  if (second(1) /= 3) error stop 'written through a component'

  !$acc parallel loop
  do i = 0, 3
    f%values(i) = f%n
  end do
  if (any(f%values /= 4) .or. acc_is_present(f%values)) error stop 'implied'

  !$acc enter data copyin(many)
  do k = 1, 3
    allocate (many(k)%values(k), source=0.0)
    !$acc enter data create(many(k)%values)
  end do
  !$acc parallel loop gang
  do k = 1, 3
    many(k)%values(:) = size(many(k)%values)
  end do
  do k = 1, 3
    if (any(many(k)%values /= 0)) error stop 'deep copy moved too early'
    !$acc exit data copyout(many(k)%values)
    if (any(many(k)%values /= k)) error stop 'deep copy'
  end do
  !$acc exit data delete(many)

  !$acc serial copyin(f%n) copyout(f%values)
  f%values = f%n + 1
  !$acc end serial
  if (any(f%values /= 5)) error stop 'a descriptor beside a member'

  x%a = 1; x%b = 2; x%before = 3
  !$acc serial copyin(x%a) copyout(x%b)
  x%b = x%a + x%before(1)
  x%a = 0
  !$acc end serial
  if (any(x%a /= 1) .or. any(x%b /= 4)) error stop 'members'
end program
