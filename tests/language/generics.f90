! Generic names and operators are resolved by type, kind, rank and keyword.
module vectors
  implicit none
  type :: vector
    real :: x = 0, y = 0
  end type
  interface vector
    module procedure diagonal
  end interface
  interface which
    module procedure of_any_rank, of_rank_two, of_long, of_pair, of_function
  end interface
  interface abs
    module procedure length
  end interface
  interface operator(+)
    module procedure add, count_true
  end interface
  interface operator(.eq.)
    module procedure same
  end interface
  interface operator(.len.)
    module procedure length
  end interface
  interface assignment(=)
    module procedure from_real, from_text
  end interface
contains
  type(vector) function diagonal(n)
    integer, intent(in) :: n
    diagonal = vector(real(n), real(n))
  end function
  elemental integer function of_any_rank(i)
    integer, intent(in) :: i
    of_any_rank = 1
  end function
  integer function of_rank_two(i)
    integer, intent(in) :: i(:, :)
    of_rank_two = 2
  end function
  integer function of_long(i)
    integer(8), intent(in) :: i
    of_long = 3
  end function
  integer function of_pair(first, second)
    real, intent(in) :: first
    logical, intent(in), optional :: second
    of_pair = merge(5, 4, present(second))
  end function
  integer function of_function(f)
    procedure(diagonal) :: f
    of_function = 6
  end function
  elemental real function length(v)
    type(vector), intent(in) :: v
    length = hypot(v%x, v%y)
  end function
  elemental type(vector) function add(a, b)
    type(vector), intent(in) :: a, b
    add = vector(a%x + b%x, a%y + b%y)
  end function
  integer function count_true(a, b)
    logical, intent(in) :: a, b
    count_true = count([a, b])
  end function
  elemental logical function same(a, b)
    type(vector), intent(in) :: a, b
    same = a%x == b%x .and. a%y == b%y
  end function
  elemental subroutine from_real(v, x)
    type(vector), intent(out) :: v
    real, intent(in) :: x
    v%x = x
  end subroutine
  subroutine from_text(n, text)
    integer, intent(out) :: n
    character(*), intent(in) :: text
    n = len(text)
  end subroutine
end module

program generics
  use vectors
  implicit none
  type(vector) :: v(2)
  integer :: grid(2, 2) = 0, n

  if (which(1) /= 1 .or. any(which([1, 2]) /= 1) .or. which(grid) /= 2) error stop 1
  if (which(1_8) /= 3 .or. which(1.0) /= 4) error stop 2
  if (which(second=.true., first=1.0) /= 5 .or. which(diagonal) /= 6) error stop 3
  if (abs(vector(3.0, 4.0)) /= 5 .or. abs(-2) /= 2 .or. .len. vector(y=2.0) /= 2) error stop 4
  v = [1.0, 2.0]
  v = v + vector(3)
  if (.not. all(v == [vector(4.0, 3.0), vector(5.0, 3.0)])) error stop 5
  where (v%x > 4) v = 9.0
  if (any(v%x /= [4, 9]) .or. any(v%y /= [3, 0])) error stop 6
  n = 'four'
  if (n + (.true. + .true.) /= 6) error stop 7
end program
