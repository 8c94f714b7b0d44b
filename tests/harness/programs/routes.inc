! What the programs of `dependences.py` reach memory through.
module routes
  implicit none
  integer :: table(-3:60), level, counter, steps
  logical :: apart  ! whether the device has memory of its own
  logical :: concurrent_on_device
  !$acc declare create(table, level, counter)
  type cell
    integer, pointer :: p
  end type
  type row
    integer, pointer :: v(:)
  end type
  type bag
    integer, allocatable :: v(:)
  end type
  type counted
    integer :: x = 0
  contains
    final :: count_final
  end type
  type stamped
    integer :: x = 0
  contains
    procedure :: stamp
    generic :: assignment(=) => stamp
  end type
  type looked_up
    integer :: x = 0
  contains
    procedure :: look_up, seen
    generic :: assignment(=) => look_up
  end type
  type stamps
    type(stamped) :: part
  end type
  type lookups
    type(looked_up) :: part
  end type
  interface operator(.at.)
    module procedure peek
  end interface
contains
  ! The first iteration dawdles, so that other threads overtake it.
  elemental integer function lag(i, steps)
    !$acc routine seq
    integer, intent(in) :: i, steps
    integer :: k
    lag = i
    do k = 1, merge(steps, 0, i == 1)
      lag = mod(lag*5 + 1, 9973)
    end do
    lag = lag/9973
  end function

  elemental integer function peek(i)
    !$acc routine seq
    integer, intent(in) :: i
    peek = table(i)
  end function

  pure integer function relayed(i)
    !$acc routine seq
    integer, intent(in) :: i
    relayed = peek(i) + 1
  end function

  pure recursive integer function descended(i, depth) result(found)
    !$acc routine seq
    integer, intent(in) :: i, depth
    if (depth > 0) found = descended(i, depth - 1)
    if (depth == 0) found = table(i)
  end function

  pure integer function first_entry(i)
    integer, intent(in) :: i
    integer :: second_entry
    first_entry = i
    return
  entry second_entry(i)
    second_entry = table(i)
  end function

  pure integer function current()
    !$acc routine seq
    current = level
  end function

  pure integer function sized()
    !$acc routine seq
    integer :: automatic(mod(level, 5) + 1)
    sized = size(automatic)
  end function

  elemental integer function in_common(i)
    integer, intent(in) :: i
    integer :: low(64), high(64), single
    common /pool/ low, high, single
    in_common = low(i + 4) + single
  end function

  pure subroutine advance(x)
    !$acc routine seq
    integer, intent(inout) :: x(2)
    x(2) = mod(x(1) + x(2), 997)
  end subroutine

  pure subroutine smear(x, n)
    !$acc routine seq
    integer, intent(in) :: n
    integer, intent(inout) :: x(n)
    x(n) = mod(3*x(1) + x(n), 997)
  end subroutine

  pure subroutine smear_far(x, n)
    !$acc routine seq
    integer, intent(in) :: n
    integer, intent(inout) :: x(*)
    x(n) = mod(3*x(1) + x(n), 997)
  end subroutine

  pure integer function second(x)
    !$acc routine seq
    integer, intent(in) :: x(2)
    second = x(2)
  end function

  pure subroutine hand_on(x)
    !$acc routine seq
    character(2), intent(inout) :: x(2)
    x(2) = x(1)
  end subroutine

  pure subroutine through(work, i, steps, found)
    !$acc routine seq
    integer, intent(out) :: work(2), found
    integer, intent(in) :: i, steps
    work = i
    found = lag(i, steps)
    found = found + work(1 + found)
  end subroutine

  pure subroutine keep(kept, i, wanted)
    !$acc routine seq
    integer, intent(inout) :: kept
    integer, intent(in) :: i, wanted
    if (i == wanted) kept = i
  end subroutine

  elemental subroutine bump(c, i, steps)
    type(cell), intent(inout) :: c
    integer, intent(in) :: i, steps
    integer :: delay
    delay = lag(i, steps)
    c%p = mod(3*c%p + i + delay, 997)
  end subroutine

  elemental integer function follow(c)
    type(cell), intent(in) :: c
    follow = c%p
  end function

  impure elemental integer function ticket(i)
    integer, intent(in) :: i
    ticket = lag(i, steps)
    counter = mod(3*counter + i + ticket, 997)
    ticket = counter
  end function

  impure elemental subroutine count_final(old)
    type(counted), intent(inout) :: old
    old%x = ticket(old%x)
  end subroutine

  impure elemental subroutine stamp(to, from)
    class(stamped), intent(inout) :: to
    type(stamped), intent(in) :: from
    to%x = ticket(from%x)
  end subroutine

  elemental subroutine look_up(to, from)
    class(looked_up), intent(inout) :: to
    type(looked_up), intent(in) :: from
    to%x = table(from%x)
  end subroutine

  pure integer function seen(self, i)
    class(looked_up), intent(in) :: self
    integer, intent(in) :: i
    seen = table(i) + self%x
  end function

  pure integer function applied(f, i)
    integer, intent(in) :: i
    procedure(relayed) :: f
    applied = f(i)
  end function

  function doubled(y) result(r)
    integer, intent(in) :: y(:)
    integer :: r(size(y))
    !$acc kernels
    r = 2*y
    !$acc end kernels
  end function

  subroutine fill(x, n, start)
    integer :: n, x(n), start, k
    x = [(mod(start*37 + 11*k*k, 97), k = 1, n)]
  end subroutine

  integer function weighed(x, n)
    integer :: n, x(n), k
    weighed = 0
    do k = 1, n
      weighed = modulo(weighed*31 + x(k), 1000003)
    end do
  end function

  subroutine run(seed, case)
    integer, intent(in) :: seed
    external :: case
    integer :: a(64), b(64), m(4*32), r, pool(129)
    character(8) :: device, delay, place
    common /pool/ pool
    call get_environment_variable('PYFLANG_DEVICE', device)
    call get_command_argument(1, delay)
    read (delay, *) steps
    call get_command_argument(2, place)
    concurrent_on_device = place == 'device'
    apart = device /= 'cpu'
    call fill(a, 64, 1); call fill(b, 64, 2); call fill(m, 128, 3)
    call fill(table, 64, 4); call fill(pool, 129, 5)
    level = 5; counter = 1; r = 0
    !$acc update device(table, level, counter)
    call case(a, b, m, r, 24, 1, steps)
    print '(*(i0, :, 1x))', seed, weighed(a, 64), weighed(b, 64), weighed(m, 128), r, &
      weighed(table, 64), level, counter, weighed(pool, 129)
  end subroutine
end module
