! FLAGS: -fopenacc
! BUILD: -O{0,2}
! ENV: PYFLANG_DEVICE={cpu,sim}
! What nvfortran accepts beyond the specification.
module dialect
  implicit none
contains
  subroutine leave(a, how)
    integer :: a(4), how, step, i
    do step = 1, 2
      !$acc data copy(a)
      !$acc parallel do private(i, i)
      do i = 1, 4
        a(i) = a(i) + 1
      end do
      !$acc end parallel do
      if (how == 1) return  ! WARNING: leaves the 'data' construct
      if (how == 2) exit  ! WARNING: leaves the 'data' construct
      if (how == 3) cycle  ! WARNING: leaves the 'data' construct
      if (how == 4) go to 10  ! WARNING: leaves the 'data' construct
      !$acc end data
    end do
10  a = a + 100
  end subroutine

  subroutine search(a, found)
    !$acc routine vector
    integer :: a(4), found, i
    !$acc data present(a)
    found = 0
    ! WARNING@+1: runs sequentially
    !$acc loop vector
    do i = 1, 4
      if (a(i) > 2) then
        found = i
        exit
      end if
    end do
    !$acc end data
  end subroutine

  pure integer function total(a) result(s)
    integer, intent(in) :: a(*)
    integer :: i, j
    s = 0
    ! WARNING@+1: so it must be present already
    !$acc parallel copyin(a) copy(s)
    !$acc loop gang private(s) reduction(+: s)
    do i = 1, 4
      !$acc loop seq independent
      do j = 1, 2
        s = s + j * a(i)
      end do
    end do
    !$acc end parallel loop
  end function
end module

program main
  use dialect
  use openacc
  implicit none
  integer :: a(4), table(4, 3), found(3), i, j
  integer, allocatable :: product(:, :)

  a = 0
  do i = 1, 4
    call leave(a, i)
    if (acc_get_device_type() /= acc_device_host .and. acc_is_present(a)) error stop 1
  end do
  if (any(a /= 305)) error stop 2

  table = reshape([1, 3, 4, 5, 9, 9, 9, 9, 0, 0, 0, 0], [4, 3])
  !$acc data copyin(table)
  !$acc parallel loop gang copyout(found)
  do i = 1, 3
    call search(table(:, i), found(i))
  end do
  if (any(found /= [2, 1, 0])) error stop 3
  if (total(table) /= 39) error stop 4
  !$acc end data

  allocate(product(4, 3))
  !$acc parallel loop gang vector copyout(product)
  do i = 1, 3
    ! WARNING@+1: inside a 'vector' loop, so it runs sequentially
    !$acc loop vector
    do j = 1, 4
      product(j, i) = i * j
    end do
  end do
  if (sum(product) /= 60) error stop 5
end program
