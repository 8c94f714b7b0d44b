! What moves between two memories, and when.
! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE=sim
program data
  use openacc
  implicit none
  integer :: a(10), b(10), m(4, 6), s, i
  real(8) :: fresh(3)
  integer, allocatable :: never(:)

  a = 1; b = 2; s = 3
  !$acc data copyin(a) copyout(b) copy(s)
  a = 7
  s = 100
  !$acc serial
  b = a + s
  a = 9
  s = s + 1
  !$acc end serial
  if (any(b /= 2) .or. s /= 100) error stop 'moved too early'
  !$acc update self(a(2:8:3)) device(b(10))
  !$acc end data
  if (any(a /= [7, 9, 7, 7, 9, 7, 7, 9, 7, 7])) error stop 'strided update'
  if (any(b(:9) /= 4) .or. b(10) /= 2 .or. s /= 4) error stop 'copyout'

  fresh = 0
  !$acc data copyout(fresh) copyout(zero: b)
  !$acc end data
  if (any(b /= 0)) error stop 'zero'
  if (acc_get_device_type() == acc_device_sim .and. any(fresh == fresh)) error stop 'poison'

  a = 1
  !$acc enter data copyin(a)
  !$acc enter data pcopyin(a(2:3))
  !$acc parallel loop copy(a)
  do i = 1, 10
    a(i) = i
  end do
  !$acc exit data copyout(a)
  if (any(a /= 1) .or. .not. acc_is_present(a)) error stop 'still referenced'
  !$acc data present(a)
  !$acc exit data delete(a) finalize
  if (.not. acc_is_present(a)) error stop 'structured reference'
  !$acc update host(a(10))
  !$acc end data
  if (acc_is_present(a) .or. sum(a) /= 19) error stop 'last reference'
  !$acc exit data copyout(a)
  !$acc update self(a) if_present

  m = 0
  !$acc data copy(m(:, 3:4)) copyin(a) copyout(a) copy(never) no_create(b)
  if (acc_is_present(m) .or. acc_is_present(b) .or. .not. acc_is_present(m(2:, 4))) error stop 'part'
  !$acc kernels
  m(:, 3:4) = 5
  a = a + 1
  if (allocated(never)) b(1) = 1
  !$acc end kernels
  !$acc end data
  if (sum(m) /= 40 .or. any(m(:, 3:4) /= 5) .or. sum(a) /= 29) error stop 'section'

  a = 0
  !$acc data copyin(a)
  !$acc serial if(s < 0)
  a(1) = 1
  !$acc end serial
  !$acc serial self
  a(2) = 1
  !$acc end serial
  !$acc serial default(present) async(1) wait(2)
  a(3) = 1
  !$acc end serial
  !$acc wait(1)
  !$acc end data
  if (any(a(:3) /= [1, 1, 0])) error stop 'on the host'

  a = 0
  associate (middle => a(4:5))
    !$acc serial
    middle = 1
    a(1) = 2
    a(10) = 3
    !$acc end serial
  end associate
  if (sum(a) /= 7) error stop 'two names for one storage'

  s = 1
  !$acc enter data copyin(s)
  s = 2
  !$acc kernels
  a = s
  !$acc end kernels
  !$acc exit data delete(s)
  if (any(a /= 1)) error stop 'a scalar that is present'

  m = 0
  call fill(m(2, :))
  if (sum(m) /= 6 .or. any(m(2, :) /= 1)) error stop 'assumed shape'

  a = 0
  !$acc data copy(a)
  !$acc host_data use_device(a)
  call on_device(a)
  !$acc end host_data
  call assumed_size(a)
  if (any(a /= 0)) error stop 'host_data'
  !$acc end data
  if (any(a /= 9)) error stop 'deviceptr'
contains
  subroutine fill(x, absent)
    integer :: x(:)
    integer, optional :: absent(:)
    !$acc parallel loop copy(absent)
    do i = 1, size(x)
      x(i) = merge(2, 1, present(absent))
    end do
  end subroutine

  subroutine on_device(x)
    integer :: x(10)
    !$acc kernels deviceptr(x)
    x = 8
    !$acc end kernels
  end subroutine

  subroutine assumed_size(x)
    integer :: x(*)
    !$acc parallel loop
    do i = 1, 10
      x(i) = x(i) + 1
    end do
  end subroutine
end program
