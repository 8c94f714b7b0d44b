!> Numbers, arrays and strings.
module numbers
  use iso_fortran_env
  implicit none
  private
  public :: add, divide, bump, scale, total, fill, ramp, evens, which, grow, twice, pick, lambda
  public :: counter, table, limit, primes, locked, names, store, old_style, set_mask, count_true
  public :: rank_of, third, wide, conjugate, split, corner, step, kind_of, window, from_zero

  integer :: counter = 1  !! How often it was called.
  integer, parameter :: limit = 7, primes(3) = [2, 3, 5]
  real(8), protected :: locked(2) = 1
  real(8), allocatable, target :: table(:, :)
  character(5) :: names(2) = ['one  ', 'two  ']
  logical :: window(3) = .true.

  interface which
    module procedure which_int, which_long, which_single, which_double, which_vector, which_text
  end interface
contains
  !> Adds two numbers.
  real(8) function add(a, b)
    real(8), intent(in) :: a  !< The first, which may be "anything"!
    real(8), intent(in), optional :: b
    add = a
    if (present(b)) add = a + b
  end function

  subroutine divide(a, quotient, b, remainder)
    integer, intent(in) :: a, b
    integer, intent(out) :: quotient, remainder
    quotient = a/b
    remainder = mod(a, b)
  end subroutine

  subroutine bump(n)
    integer(int8), intent(inout) :: n
    n = n + 1_int8
  end subroutine

  integer(8) function scale(a, factor) result(address)
    real(8), intent(inout) :: a(:, :)
    real(8), value :: factor
    a = a*factor
    a(1, size(a, 2)) = -1
    address = loc(a(1, 1))
  end function

  real function total(n, x)
    integer, intent(in) :: n
    real, intent(in) :: x(n)
    total = sum(x)
  end function

  subroutine fill(m, n, a)
    integer, intent(in) :: m, n
    integer, intent(out) :: a(m, 0:n - 1)
    integer :: i, j
    forall (i=1:m, j=0:n - 1) a(i, j) = 10*i + j
  end subroutine

  function ramp(n)
    integer, intent(in) :: n
    real(8) :: ramp(n)
    integer :: i
    ramp = [(i, i=1, n)]
  end function

  subroutine evens(n, found)
    integer, intent(in) :: n
    integer, allocatable, intent(out) :: found(:)
    integer :: i
    if (n > 0) found = [(2*i, i=1, n)]
  end subroutine

  subroutine grow(list)
    integer, allocatable, intent(inout) :: list(:)
    if (.not. allocated(list)) allocate (list(0))
    list = [list, size(list)]
  end subroutine

  subroutine from_zero(list, first)
    real, allocatable, intent(inout) :: list(:)
    integer, intent(out) :: first
    if (.not. allocated(list)) allocate (list(0:2), source=0.0)
    first = lbound(list, 1)
  end subroutine

  elemental real(8) function twice(x, plus)
    real(8), intent(in) :: x
    integer, intent(in), optional :: plus
    twice = 2*x
    if (present(plus)) twice = twice + plus
  end function

  elemental subroutine split(x, whole, carry)
    real(8), intent(in) :: x
    integer, intent(out) :: whole
    real(8), intent(inout) :: carry
    whole = int(x)
    carry = carry + x - whole
  end subroutine

  subroutine pick(n, *, *)
    integer :: n
    return n
  end subroutine

  integer function lambda(in)
    integer, intent(in) :: in
    lambda = in + counter
  end function

  subroutine store(n)
    integer, intent(in) :: n
    if (allocated(table)) deallocate (table)
    if (n > 0) allocate (table(n, n), source=real(n, 8))
  end subroutine

  function corner()
    real(8), pointer :: corner(:, :)
    corner => table(2:, 2::2)
  end function

  subroutine old_style(a, lda, x)
    integer :: lda
    real(8) :: a(lda, *), x
    x = a(1, 2)
  end subroutine

  subroutine set_mask(mask)
    logical, intent(out) :: mask(:)
    mask = .false.
    mask(::2) = .true.
  end subroutine

  integer function count_true()
    count_true = count(window)
  end function

  integer function rank_of(x)
    real(8), intent(in) :: x(..)
    rank_of = rank(x)
  end function

  real(16) function third(x)
    real(16), intent(in) :: x
    third = x/3
  end function

  integer(16) function wide(x)
    integer(16), value :: x
    wide = x*x
  end function

  complex function conjugate(z)
    complex, value :: z
    conjugate = conjg(z)
  end function

  !> The C library has a `step` too.
  integer function step() bind(c)
    step = 42
  end function

  function kind_of(x) result(text)
    class(*), intent(in) :: x
    character(:), allocatable :: text
    select type (x)
    type is (integer); text = 'integer'
    type is (real(8)); text = 'double'
    type is (character(*)); text = x
    class default; text = 'other'
    end select
  end function

  integer function which_int(x); integer, intent(in) :: x; which_int = 4; end function
  integer function which_long(x); integer(8), intent(in) :: x; which_long = 8; end function
  integer function which_single(x); real, intent(in) :: x; which_single = 40; end function
  integer function which_double(x); real(8), intent(in) :: x; which_double = 80; end function
  integer function which_vector(x); real(8), intent(in) :: x(:); which_vector = 81; end function
  integer function which_text(x); character(*), intent(in) :: x; which_text = 1; end function
end module

module texts
  use numbers, only: limit, plus => add
  implicit none
contains
  function greet(name)
    character(*), intent(in) :: name
    character(:), allocatable :: greet
    greet = 'hello '//name//' '
  end function

  subroutine shout(word, copy, short)
    character(6), intent(inout) :: word
    character(*), intent(out) :: copy
    character(len(word) - 4), intent(out) :: short
    copy = word
    short = word
    word = trim(word)//'!'
  end subroutine

  function joined(words)
    character(*), intent(in) :: words(:)
    character(len(words)*size(words)) :: joined
    write (joined, '(*(a))') words
  end function

  subroutine label(words)
    character(3), intent(inout) :: words(:)
    words(:)(3:3) = '.'
  end subroutine

  function letters()
    character(2) :: letters(2)
    letters = ['a ', 'bc']
  end function
end module

subroutine outside(x)
  common /state/ level, history(3)
  level = level + 1
  history(level) = x
  return
  entry reset
  level = 0
end
