! FLAGS: -fopenacc -fopenmp
! WITH: inputs/shapes.f90
! ENV: PYFLANG_DEVICE={cpu,sim}
! Type-bound calls, SELECT TYPE, and procedures as pointers and arguments.
module polygons
  use shapes
  implicit none
  type, extends(square) :: stack
    real, allocatable :: layers(:)
  contains
    procedure :: area => stack_area
  end type
contains
  real function stack_area(self)
    class(stack), intent(in) :: self
    stack_area = self%square%area()*sum(self%layers)
  end function
end module

program objects
  use polygons
  implicit none
  type(slot) :: slots(3), copies(3)
  procedure(twice), pointer :: f
  real :: r(3)
  integer :: i, kinds(3)

  unit = 2
  slots(1)%s = square(2.)
  slots(2)%s = circle(1.)
  slots(3)%s = stack(side=1., layers=[1., 2.])
  !$acc parallel loop
  do i = 1, 3
    r(i) = slots(i)%s%area()
    select type (s => slots(i)%s)
    type is (circle)
      kinds(i) = 1
    class is (square)
      kinds(i) = 2
    end select
  end do
  if (any(r /= [8, 3, 6]) .or. any(kinds /= [2, 1, 2])) error stop 1

  !$omp target teams loop
  do i = 1, 3
    copies(i) = slots(4 - i)
  end do
  if (copies(1)%s%area() /= 6 .or. .not. same_type_as(copies(2)%s, slots(2)%s)) error stop 2

  f => twice
  if (command_argument_count() == 0) f => thrice
  !$omp target teams loop
  do i = 1, 3
    r(i) = f(real(i)) + applied(twice, 1.)
  end do
  if (any(r /= [5, 8, 11])) error stop 3
  call tabulate(in_units, r)
  if (any(r /= [2, 4, 6])) error stop 4

  !$acc parallel loop
  do i = 1, 3
    block
      type(counted) :: own
      own%number = i
      own%data = [i]
    end block
  end do
  if (any(finalized /= [1, 2, 3])) error stop 5
contains
  real function thrice(x)
    real, intent(in) :: x
    thrice = 3*x
  end function
end
