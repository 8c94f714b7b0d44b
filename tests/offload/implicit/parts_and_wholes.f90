! A construct names a part of something whose whole its callee reaches.
! FLAGS: -fopenacc -fopenmp -fdo-concurrent=device
! ENV: PYFLANG_DEVICE={cpu,sim}
module grids
  type grid
    integer, allocatable :: u(:, :)
  end type
  type(grid), allocatable, target :: levels(:)
contains
  pure integer function corner(level)
    integer, intent(in) :: level
    corner = levels(level)%u(3, 3)
  end function
end module

program parts_and_wholes
  use grids
  type(grid), pointer :: current
  type view
    integer, pointer :: column(:)
  end type
  type(view) :: views(1)
  type(grid) :: last
  integer :: i
  allocate (levels(3))
  allocate (levels(3)%u(3, 3), source=0)
  allocate (levels(1)%u(3, 3), source=1)
  allocate (levels(2)%u(3, 3), source=2)
  current => levels(2)
  do concurrent (i=1:2)
    current%u(i, 3) = corner(1) + corner(2)
  end do
  associate (first => levels(1)%u(:, 1), second => levels(1)%u(:, 2))
    !$acc parallel loop
    do i = 1, 3
      first(i) = second(i) + corner(1) + corner(2)
    end do
  end associate
  if (any(levels(2)%u(:, 3) /= [3, 3, 2]) .or. sum(levels(1)%u) /= 18) error stop 1

  views(1)%column => levels(2)%u(:, 1)
  !$acc parallel loop firstprivate(views)
  do i = 1, 3
    views(1)%column(i) = views(1)%column(i) + i
  end do
  if (any(levels(2)%u(:, 1) /= [3, 4, 5])) error stop 3

  ! No team may find the original's component half replaced.
  last%u = reshape([0], [1, 1])
  !$omp target teams distribute parallel do lastprivate(last)
  do i = 1, 300
    last%u(1, 1) = i
  end do
  if (last%u(1, 1) /= 300) error stop 2
end program
