! BUILD: -O{0,3}
! FLAGS: -Wall
! NO-WARNINGS
! VALGRIND
module callees
  implicit none
  type :: box
    integer, allocatable :: v(:)
  end type
  type, extends(box) :: crate
  end type
  integer :: calls = 0
  integer, parameter :: picked = (kind(1.0) == 8 ? 1/0 : 2 > 1 ? 7 : 9)
  integer, parameter :: inverses(3) = [((calls == 0 ? 0 : 6/calls), calls = 0, 2)]
contains
  integer function counted(n)
    integer, intent(in) :: n
    calls = calls + 1
    counted = n
  end function
  subroutine bump(x, y, z)
    integer, intent(inout) :: x(:)
    integer, intent(inout), optional :: y
    character(*), intent(in), optional :: z
    x = x + 1
    if (present(y)) y = y + 10
    if (present(z)) x = x + len(z)
  end subroutine
  subroutine fill(x)
    integer, intent(out) :: x(2)
    x = [-1, -2]
  end subroutine
  subroutine make(x)
    integer, allocatable, intent(out), optional :: x(:)
    if (present(x)) x = [1, 2, 3, 4, 5]
  end subroutine
  integer function or_default(n)
    integer, optional :: n
    or_default = (present(n) ? n : -1)
  end function
  logical function is_crate(b)
    class(box), intent(in) :: b
    is_crate = same_type_as(b, crate())
  end function
  elemental integer function plus(a, b)
    integer, intent(in) :: a
    integer, intent(in), optional :: b
    plus = a + (present(b) ? b : 0)
  end function
  integer function rank_of(x)
    integer :: x(..)
    rank_of = rank(x)
  end function
  integer function passed_on(x, y, c)
    integer :: x(..), y(..)
    logical :: c
    passed_on = rank_of((c ? x : y))
  end function
end module

program conditionals
  use callees
  implicit none
  integer :: a(4), b(6), i, k
  integer, allocatable :: p(:), q(:)
  character(:), allocatable :: s
  class(box), allocatable :: one, other
  type(box) :: plain
  logical :: yes, no
  real :: x(2), y(2)
  yes = command_argument_count() == 0
  no = .not. yes
  if (picked /= 7 .or. any(inverses /= [0, 6, 3])) error stop 1
  if ((no ? counted(1) : yes ? counted(2) : counted(3)) /= 2 .or. calls /= 1) error stop 2
  if (or_default() /= -1 .or. or_default(4) /= 4) error stop 3

  a = [1, 2, 3, 4]
  b = 0
  a = (yes ? a(4:1:-1) : a)
  p = (no ? a : [a, a])
  if (any(a /= [4, 3, 2, 1]) .or. size(p) /= 8) error stop 4
  s = (yes ? 'short' : 'a longer one')//(no ? '' : '!')
  if (s /= 'short!' .or. len(s) /= 6) error stop 5
  plain = (yes ? box([1, 2]) : box([3]))
  if (size(plain%v) /= 2) error stop 6
  allocate (crate :: one)
  allocate (other, source=(no ? plain : one))
  if (.not. (is_crate(other) .and. is_crate((yes ? one : plain)))) error stop 7
  if (is_crate((no ? one : plain))) error stop 8
  where (a > 2) a = (allocated(q) ? q : -a)
  if (any(a /= [-4, -3, 2, 1])) error stop 9

  k = 0
  call bump((no ? a : b(::2)), (yes ? k : .nil.), (no ? 'abc' : .nil.))
  call bump((no ? a : b(::2)), (no ? k : .nil.), z=(yes ? s//'x' : .nil.))
  if (k /= 10 .or. any(b /= [9, 0, 9, 0, 9, 0])) error stop 10
  call fill((yes ? b(2:4:2) : a(1:2)))
  if (any(b /= [9, -1, 9, -2, 9, 0])) error stop 11
  call make((no ? p : q))
  call make((no ? p : .nil.))
  if (size(q) /= 5 .or. size(p) /= 8) error stop 12
  q = plus((yes ? q(5:1:-1) : q), (no ? q : .nil.))
  if (any(q /= [5, 4, 3, 2, 1])) error stop 13
  if (passed_on(k, a, yes) /= 0 .or. passed_on(k, a, no) /= 1) error stop 14

  if (sum(q, mask=(yes ? q > 3 : .nil.)) /= 9 .or. size((no ? p : q)) /= 5) error stop 15
  x = -1
  y = -1
  call random_number((no ? x : y))
  if (any(x >= 0) .or. any(y < 0)) error stop 16
  do concurrent (i = 1:4)
    a(i) = (mod(i, 2) == 0 ? i : -i)
  end do
  if (any(a /= [-1, 2, -3, 4])) error stop 17
end program
