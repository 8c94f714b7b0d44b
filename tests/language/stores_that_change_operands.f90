! Statements whose stores, finalizers or side effects could change what they have yet to read.
! BUILD: -O{0,3}
! VALGRIND
module operands
  implicit none
  type row
    integer, allocatable :: cells(:)
    character(:), allocatable :: text
  end type
  type handle
    integer :: id = 0
  contains
    final :: release
  end type
  integer :: calls = 0
contains
  elemental subroutine release(self)
    type(handle), intent(inout) :: self
    self%id = -1
  end

  elemental type(handle) function successor(id)
    integer, intent(in) :: id
    successor%id = id + 1
  end

  function token()
    character(:), allocatable :: token
    calls = calls + 1
    token = achar(iachar('0') + calls)
  end

  subroutine check
    integer :: a(4), b(4), i
    integer, volatile :: k
    logical :: mask(4) = .true.
    type(row) :: rows(2)
    type(handle) :: handles(2)

    b = [1, 2, 3, 4]
    where (mask)
      a = b(1)
      b = 0
    end where
    if (any(a /= 1)) error stop 1

    handles%id = [1, 2]
    handles = successor(handles%id)
    if (any(handles%id /= [2, 3])) error stop 2

    if (any([token(), token()] /= ['1', '2'])) error stop 3

    rows = [row([1], 'a'), row([2, 3], 'bc')]
    forall (i = 1:2)
      rows(i)%text = rows(3 - i)%text // '!'
      rows(i)%cells = [rows(3 - i)%cells, 0]
    end forall
    if (rows(1)%text /= 'bc!' .or. len(rows(2)%text) /= 2) error stop 4
    if (size(rows(1)%cells) /= 3 .or. any(rows(2)%cells /= [1, 0])) error stop 5

    k = 3
    if (10d0**(-k) /= 1d-3 .or. 10d0**(-5 * k) /= 1d-15 .or. 2d0**(-350 * k) <= 0) error stop 6
  end
end

use operands
call check
end
