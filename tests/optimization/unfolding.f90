! Devirtualized calls that hit and miss, unfolded recursion, and pointers of different types.
! BUILD: -O3
! Under -fopenacc any procedure may run in a kernel, which must not stop it being copied.
! EMIT: -O3 -fopenacc -emit-ir=unfold-recursion
! CHECK: .outer
module unfolded
  implicit none
  type :: base
    integer, allocatable :: counts(:)
  contains
    procedure :: weight, bump
  end type
  type, extends(base) :: heavy
  contains
    procedure :: weight => heavy_weight, bump => heavy_bump
  end type
  type, extends(base) :: unforeseen
  contains
    procedure :: bump => far_bump
  end type
  interface
    subroutine far_bump(self)
      import
      class(unforeseen), intent(inout) :: self
    end subroutine
  end interface
  type :: views
    integer, pointer :: length, same
    complex, pointer :: z(:)
    real, pointer :: parts(:)
  end type
  integer :: visits = 0
contains
  elemental integer function weight(self, n)
    class(base), intent(in) :: self
    integer, intent(in) :: n
    weight = self%counts(1)*n
  end function

  elemental integer function heavy_weight(self, n)
    class(heavy), intent(in) :: self
    integer, intent(in) :: n
    heavy_weight = 10*self%counts(1)*n
  end function

  subroutine bump(self)
    class(base), intent(inout) :: self
    self%counts(1) = self%counts(1) + 1
  end subroutine

  subroutine heavy_bump(self)
    class(heavy), intent(inout) :: self
    self%counts(1) = self%counts(1) + 2
  end subroutine

  integer function total(object)
    class(base), intent(inout) :: object
    integer :: i
    object%counts = [0]
    total = 0
    do i = 1, 4
      call object%bump()
      total = total + object%counts(1) + sum(object%weight([i, 1]))
    end do
  end function

  recursive integer function paths(n) result(count)
    integer, intent(in) :: n
    integer, save :: deepest = 100
    visits = visits + 1
    deepest = min(deepest, n)
    count = 1 + deepest - min(deepest, n)
    if (n > 1) count = paths(n - 1)
    if (n > 1) count = count + paths(n - 2)
  end function

  subroutine mix(v)
    type(views) :: v
    integer :: i
    do i = 2, v%length
      v%z(i) = v%parts(i - 1) + v%length
      v%same = v%same + 1
    end do
  end subroutine
end module

program unfolding
  use unfolded
  implicit none
  type(base) :: one
  type(heavy) :: two
  type(unforeseen) :: three
  type(views) :: v

  if (total(one) /= 50 .or. total(two) /= 820 .or. total(three) /= 150) error stop 1
  if (paths(15) /= 987) error stop 2
  if (visits /= 1973) error stop 3
  allocate (v%length, source=4)
  allocate (v%z(4), source=(0.0, 0.0))
  v%same => v%length
  v%parts => v%z%re
  call mix(v)
  if (v%z(4) /= 15) error stop 4
end program

subroutine far_bump(self)
  use unfolded, only: unforeseen
  class(unforeseen), intent(inout) :: self
  self%counts(1) = self%counts(1) + 3
end subroutine
