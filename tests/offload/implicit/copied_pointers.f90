! Once a structure has been assigned, its pointer component leads to the new target.
! FLAGS: -fopenacc
! BUILD: -O1
! ENV: PYFLANG_DEVICE={cpu,sim}
program copied_pointers
  implicit none
  type holder
    integer :: k = 0
    integer, pointer :: c(:) => null()
  end type
  type(holder) :: x(3), z(3), first(3)
  integer :: i
  do i = 1, 3
    allocate (x(i)%c(2), z(i)%c(2), source=1)
  end do
  first = x
  !$acc kernels loop
  do i = 1, 3
    x(i)%c(1) = 5
    x(i) = z(i)
    x(i)%c(1) = 7
  end do
  do i = 1, 3
    if (first(i)%c(1) /= 5 .or. z(i)%c(1) /= 7) error stop
    deallocate (first(i)%c, z(i)%c)
  end do
end program
