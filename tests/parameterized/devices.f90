! A kernel follows allocatables whose place in an object its length parameters decide.
! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE={cpu,sim}
module meshes
  type :: cell
    real, allocatable :: values(:)
  end type
  type :: strip(n)
    integer, len :: n
    real :: weight(n)
    type(cell) :: cells(n)
  end type
  type, extends(strip) :: labelled
    integer, allocatable :: labels(:)
  end type
end module

program devices
  use meshes
  implicit type(strip(2)) (z)
  type(labelled(:)), allocatable :: s
  allocate (labelled(3 + command_argument_count()) :: s)
  s%weight = 2
  s%labels = [4, 5, 6]
  do i = 1, s%n
    s%cells(i)%values = [0.0, real(i)]
  end do
  !$acc parallel loop
  do i = 1, 3
    s%cells(i)%values(1) = s%cells(i)%values(2)*s%weight(i) + s%labels(i)
  end do
  if (s%cells(3)%values(1) /= 12 .or. size(z%weight) /= 2) error stop
end program
