! The right-hand side is read as it was before the assignment, however the two are aliased.
! BUILD: -O{0,3}
module shared_state
  implicit none
  integer :: g(4)
contains
  elemental integer function plus_first(x)
    integer, intent(in) :: x
    plus_first = x + g(1)
  end function
end module

program overlapping
  use shared_state
  implicit none
  type :: view
    integer, pointer :: p(:)
  end type
  integer, parameter :: start(4) = [1, 2, 3, 4]
  integer, target :: a(4)
  integer :: m(2, 2), e(5), f(4), i, j
  integer, pointer :: p(:)
  type(view) :: v(2)
  character(3) :: s(2)
  equivalence (e(2), f(1))

  a = start; a(2:) = a(:3); call expect(a, [1, 1, 2, 3])
  a = start; a(:3) = a(2:); call expect(a, [2, 3, 4, 4])
  a = start; a = a(4:1:-1); call expect(a, [4, 3, 2, 1])
  a = start; a = a + a(1); call expect(a, [2, 3, 4, 5])
  a = start; a = cshift(a, -1) + a; call expect(a, [5, 3, 5, 7])
  a = start; a(1::2) = a(2::2); call expect(a, [2, 2, 4, 4])
  a = [2, 3, 4, 1]; a = a(a); call expect(a, [3, 4, 1, 2])
  a = [2, 3, 4, 1]; a(a) = start; call expect(a, [4, 1, 2, 3])
  a = start; p => a(4:1:-1); a = p; call expect(a, [4, 3, 2, 1])
  a = start; v(1)%p => a(2:); v(2)%p => a(:3); v(1)%p = v(2)%p; call expect(a, [1, 1, 2, 3])
  a = start
  associate (tail => a(2:))
    tail = a(:3)
  end associate
  call expect(a, [1, 1, 2, 3])
  a = start; call shift(a(2:), a(:3)); call expect(a, [1, 1, 2, 3])
  e = [start, 5]; f = e(:4); call expect(e, [1, 1, 2, 3, 4])
  g = start; g = plus_first(g); call expect(g, [2, 3, 4, 5])
  m = reshape(start, [2, 2]); m = transpose(m); call expect([m], [1, 3, 2, 4])
  m = reshape(start, [2, 2]); m = matmul(m, m); call expect([m], [7, 10, 15, 22])
  m = reshape(start, [2, 2]); m(:, 2) = m(1, :); call expect([m], [1, 2, 1, 3])
  m = reshape(start, [2, 2]); m = m - spread(sum(m, 1), 1, 2); call expect([m], [-2, -1, -4, -3])
  m = reshape(start, [2, 2]); i = 1; j = 1; m(i, :) = m(j, 2:1:-1); call expect([m], [3, 2, 1, 4])
  s = ['abc', 'def']; s = s(1)(2:3)
  if (any(s /= 'bc')) error stop 2
  s = ['abc', 'def']; s(:)(2:3) = s(:)(1:2)
  if (any(s /= ['aab', 'dde'])) error stop 3
contains
  subroutine shift(to, from)
    integer, target :: to(:), from(:)
    to = from
  end subroutine

  subroutine expect(got, wanted)
    integer, intent(in) :: got(:), wanted(:)
    if (all(got == wanted)) return
    print *, got, 'is not', wanted
    error stop 1
  end subroutine
end program
