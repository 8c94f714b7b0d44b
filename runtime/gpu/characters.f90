! Comparing, trimming, adjusting and searching, in device code.
module pyf_gpu_characters
  implicit none
  private
  integer, parameter :: blank = 32

contains

  ! Past its end, a text is blank.
  integer function code(text, length, position, kind)
    integer(1) :: text(*)
    integer(8), value :: length, position
    integer, value :: kind
    integer :: byte
    code = blank
    if (position < 1 .or. position > length) return
    code = 0
    do byte = 0, kind - 1
      code = ior(code, ishft(iand(int(text((position - 1)*kind + byte + 1)), 255), 8*byte))
    end do
  end function

  subroutine shift(result, text, length, distance, kind)
    integer(1) :: result(*), text(*)
    integer(8), value :: length, distance
    integer, value :: kind
    integer(8) :: i
    integer :: byte, character
    do i = 1, length
      character = code(text, length, i + distance, kind)
      do byte = 0, kind - 1
        result((i - 1)*kind + byte + 1) = int(ishft(character, -8*byte), 1)
      end do
    end do
  end subroutine

  ! The first or last position whose character is in the set, or is not.
  integer(8) function find(text, length, set, set_length, back, kind, wanted) result(position)
    integer(1) :: text(*), set(*)
    integer(8), value :: length, set_length
    integer, value :: back, kind
    logical, value :: wanted
    integer(8) :: i, j
    logical :: found
    do i = 1, length
      position = merge(length + 1 - i, i, back /= 0)
      found = .false.
      do j = 1, set_length
        found = found .or. code(text, length, position, kind) == code(set, set_length, j, kind)
      end do
      if (found .eqv. wanted) return
    end do
    position = 0
  end function

  integer function compare(left, m, right, n, kind) bind(c, name="pyf_compare_strings")
    !$omp declare target
    integer(1) :: left(*), right(*)
    integer(8), value :: m, n
    integer, value :: kind
    integer(8) :: i
    compare = 0
    do i = 1, max(m, n)
      if (code(left, m, i, kind) == code(right, n, i, kind)) cycle
      compare = merge(-1, 1, blt(code(left, m, i, kind), code(right, n, i, kind)))
      return
    end do
  end function

  integer(8) function trimmed(text, length, kind) bind(c, name="pyf_len_trim")
    !$omp declare target
    integer(1) :: text(*)
    integer(8), value :: length
    integer, value :: kind
    do trimmed = length, 1, -1
      if (code(text, length, trimmed, kind) /= blank) return
    end do
    trimmed = 0
  end function

  subroutine to_left(result, text, length, kind) bind(c, name="pyf_adjustl")
    !$omp declare target
    integer(1) :: result(*), text(*)
    integer(8), value :: length
    integer, value :: kind
    integer(8) :: first
    do first = 1, length
      if (code(text, length, first, kind) /= blank) exit
    end do
    call shift(result, text, length, first - 1, kind)
  end subroutine

  subroutine to_right(result, text, length, kind) bind(c, name="pyf_adjustr")
    !$omp declare target
    integer(1) :: result(*), text(*)
    integer(8), value :: length
    integer, value :: kind
    call shift(result, text, length, trimmed(text, length, kind) - length, kind)
  end subroutine

  integer(8) function position(text, m, part, n, back, kind) bind(c, name="pyf_index")
    !$omp declare target
    integer(1) :: text(*), part(*)
    integer(8), value :: m, n
    integer, value :: back, kind
    integer(8) :: i
    do i = 0, m - n
      position = merge(m - n - i, i, back /= 0) + 1
      if (compare(text((position - 1)*kind + 1), n, part, n, kind) == 0) return
    end do
    position = 0
  end function

  integer(8) function in_set(text, m, set, n, back, kind) bind(c, name="pyf_scan")
    !$omp declare target
    integer(1) :: text(*), set(*)
    integer(8), value :: m, n
    integer, value :: back, kind
    in_set = find(text, m, set, n, back, kind, .true.)
  end function

  integer(8) function not_in_set(text, m, set, n, back, kind) bind(c, name="pyf_verify")
    !$omp declare target
    integer(1) :: text(*), set(*)
    integer(8), value :: m, n
    integer, value :: back, kind
    not_in_set = find(text, m, set, n, back, kind, .false.)
  end function
end module
