! Objects whose length parameters only run time knows, wherever an object can be.
! FLAGS: -fopenmp
! BUILD: -O0 -g -fcheck=all
! BUILD: -O3
module shapes
  implicit none
  type :: text(n)
    integer, len :: n
    character(n) :: s
  end type

  type :: grid(rows, columns)
    integer, len :: rows, columns = 2
    type(text(rows + columns)) :: title
    real(8) :: cell(rows, columns)
    logical :: used = .true.
    character(rows), allocatable :: note
    type(grid(rows + 1, :)), pointer :: next => null()
  end type

  type :: line(n)
    integer, len :: n
    character :: mark
    integer :: v(n)
  end type

  type :: shown(n)
    integer, len :: n
    integer :: v(n)
  contains
    procedure :: show
    generic :: write(formatted) => show
  end type

  type(text(*)), parameter :: hello = text(5)('hello')
  type(text(3)), target :: kept = text(3)('abc')
  type(text(:)), pointer :: to_kept => kept
contains
  subroutine show(x, unit, iotype, vlist, iostat, iomsg)
    class(shown(*)), intent(in) :: x
    integer, intent(in) :: unit, vlist(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    write (unit, '(*(i2))', iostat=iostat) x%n, x%v
  end subroutine

  function joined(a, b)
    type(text(*)), intent(in) :: a, b
    type(text(a%n + b%n)) :: joined
    joined%s = a%s // b%s
  end function

  elemental integer function last(x)
    type(line(*)), intent(in) :: x
    last = x%v(x%n)
  end function

  elemental function doubled(x)
    type(line(*)), intent(in) :: x
    type(line(x%n)) :: doubled
    doubled = line(x%n)(x%mark, 2 * x%v)
  end function

  subroutine make(x)
    type(line(*)), allocatable, intent(out) :: x(:)
    allocate (line(*) :: x(2))
  end subroutine

  subroutine reset(g)
    type(grid(*, *)), intent(out) :: g
    g%cell = g%rows
  end subroutine

  integer function by_value(x, other)
    type(line(*)), value :: x
    type(line(*)), optional :: other(2)
    x%v = 0
    by_value = x%n
    if (present(other)) by_value = other(2)%v(1)
  end function
end module

program lengths
  use shapes
  implicit none
  type(text(:)), allocatable :: word, words(:)
  type(line(4)), allocatable :: four(:)
  character(60) :: buffer

  word = joined(hello, to_kept)
  if (word%n /= 8 .or. word%s /= 'helloabc') error stop 1
  word = joined(word, word)
  if (word%n /= 16 .or. len(word%s) /= 16) error stop 2
  words = [word, word]
  words = [words, word]
  if (size(words) /= 3 .or. words(3)%s(9:) /= 'helloabc') error stop 3
  words = [text(2) ::]
  if (size(words) /= 0 .or. words%n /= 2) error stop 4
  call make(four)
  if (size(four(2)%v) /= 4) error stop 5
  call automatic(3)
  call transfers(2)
contains
  subroutine automatic(n)
    integer, value :: n
    type(grid(n)), target :: g, h
    type(line(n)) :: a(4), b(4), one
    type(line(n)), allocatable :: later(:)
    real(8), pointer :: p
    integer :: i

    n = 99
    if (g%rows /= 3 .or. g%title%n /= 5 .or. any(shape(g%cell) /= [3, 2])) error stop 10
    allocate (g%note, later(2))
    allocate (grid(4, 7) :: g%next)
    if (len(g%note) /= 3 .or. size(g%next%cell) /= 28 .or. later%n /= 3) error stop 11
    deallocate (g%next)
    g%used = .false.
    call reset(g)
    if (.not. g%used .or. allocated(g%note) .or. any(g%cell /= 3)) error stop 12
    p => h%cell(3, 2)
    g%note = 'abcd'
    h = g
    if (p /= 3 .or. h%note /= 'abc') error stop 13

    a = [(line(3)('a', i), i = 1, 4)]
    a(4:1:-1) = a
    b = doubled(a)
    if (any(last(b) /= [8, 6, 4, 2]) .or. any(a%v(2) /= [4, 3, 2, 1])) error stop 14
    if (any(last(cshift(a, 1)) /= [3, 2, 1, 4])) error stop 15
    if (any(last(pack(a, a%v(1) > 2)) /= [4, 3])) error stop 16
    later = reshape(spread(a(2), 1, 5), [5])
    if (size(later) /= 5 .or. last(later(5)) /= 3) error stop 17
    if (by_value(a(1)) /= 3 .or. by_value(a(1), a(::2)) /= 2 .or. last(a(1)) /= 4) error stop 18
    forall (i = 1:4) a(i) = a(5 - i)
    where (a%v(1) > 3) a = b
    if (any(last(a) /= [1, 2, 3, 2])) error stop 19
    !$omp parallel do private(one) firstprivate(g)
    do i = 1, 4
      one%v = i + g%rows
      a(i) = one
    end do
    if (any(last(a) /= [4, 5, 6, 7])) error stop 20
    associate (row => a(2:3))
      if (row%n /= 3 .or. size(row(1)%v) /= 3) error stop 21
    end associate
  end subroutine

  subroutine transfers(n)
    integer, intent(in) :: n
    type(line(n)) :: x(2)
    type(shown(n)) :: s
    namelist /group/ x
    buffer = 'a 1 2 b 3 4'
    read (buffer, *) x
    buffer = '&group x(2)%v(2) = 9 /'
    read (buffer, nml=group)
    s%v = 5
    write (buffer, '(2(a, 2i2), dt)') x, s
    if (buffer /= 'a 1 2b 3 9 2 5 5') error stop 30
  end subroutine
end program
