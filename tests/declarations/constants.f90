module kinds
  integer, parameter :: wp = selected_real_kind(12)
end module

real(wp) function third()
  use kinds
  third = 1 / 3.0_wp
end function

program constants
  use kinds, only: dp => wp
  implicit none
  real(dp), parameter :: eps = epsilon(eps)
  integer :: i
  integer, parameter :: squares(0:*) = [(i * i, i = 0, 4)]
  integer, parameter :: grid(*, *) = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  integer, parameter :: sevens(3) = 7, own(2) = [1, size(own)]
  character(*), parameter :: words(2) = ["one", "two"], nothing = ""
  character(5), parameter :: padded = "ab", cut = "abcdefgh"
  character(len=-3) :: empty
  real(dp), external :: third
  enum, bind(c)
    enumerator :: red, green = red + 5, blue
  end enum
  type point
    integer :: x = 1, y(2) = 2
    character(3) :: label = "a"
  end type
  type(point), parameter :: origin = point(x=0), pair(2) = origin
  integer, target, save :: pool(4) = [1, 2, 3, 4]
  integer, pointer :: tail(:) => pool(3:), none => null()

  if (eps /= epsilon(1d0) .or. third() /= 1 / 3d0) error stop 1
  if (ubound(squares, 1) /= 4 .or. squares(3) /= 9) error stop 2
  if (any(shape(grid) /= [2, 3]) .or. sum(sevens) /= 21 .or. own(2) /= 2) error stop 3
  if (len(words) /= 3 .or. len(nothing) /= 0 .or. len(empty) /= 0) error stop 4
  if (padded // cut /= "ab   abcde") error stop 5
  if (any([red, green, blue] /= [0, 5, 6])) error stop 6
  if (pair(2)%x /= 0 .or. pair(2)%y(2) /= 2 .or. origin%label /= "a") error stop 7
  if (any(tail /= [3, 4]) .or. associated(none)) error stop 8
end program
