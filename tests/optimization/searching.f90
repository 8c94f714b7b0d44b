! Comparisons and searches that go by words, runs, blocks or tables, against plain loops.
! BUILD: -O3
program searching
  implicit none
  character(*), parameter :: letters = 'ab '//char(200), many = 'abcdefghij'
  character(300) :: text, other
  integer :: n, m, round, i, keys(300, 2)
  logical :: back
  real :: x

  do round = 1, 6000
    n = mod(round, 301)
    m = mod(round, 5)
    back = mod(round, 7) < 3
    text = scattered(mod(round, 3))
    other = scattered(0)
    if (len_trim(text(:n)) /= first(text(:n), ' ', .false., .true.)) error stop 1
    if (scan(text(:n), other(:m), back) /= first(text(:n), other(:m), .true., back)) error stop 2
    if (verify(text(:n), other(:m), back) /= first(text(:n), other(:m), .false., back)) error stop 3
    if (scan(text(:n), many, back) /= first(text(:n), many, .true., back)) error stop 4
    if (index(text(:n), other(:m), back) /= place(text(:n), other(:m), back)) error stop 5
    i = max(verify(text(:n), ' '), 1)
    if (adjustl(text(:n)) /= text(i:n)) error stop 6
    if (index('ba', other(m + 1:m + 1)) /= place('ba', other(m + 1:m + 1), .false.)) error stop 7
    if (scan(other(1:1), letters(2:)) + verify(other(1:1), letters(2:)) /= 1) error stop 8
    other(:mod(round, 14)) = text
    if (text(:m) < other(:n) .neqv. order(text(:m), other(:n)) < 0) error stop 9
    if (text(:12) >= other(:12) .neqv. order(text(:12), other(:12)) >= 0) error stop 10
    if (text(:12) == other(:12) .neqv. order(text(:12), other(:12)) == 0) error stop 11
    if (text(:3) /= other(:3) .neqv. order(text(:3), other(:3)) /= 0) error stop 12
    if (trim(text(:9)) > 'ab' .neqv. order(text(:9), 'ab') > 0) error stop 13
    if (kind_of(other(1:1)) /= index(letters, other(1:1))) error stop 14
    keys = 0
    if (n > 0) keys(n:, 1 + mod(m, 2)) = 1
    if (any(findloc(keys, 1) /= merge([n, 1 + mod(m, 2)], 0, n > 0))) error stop 15
    if (findloc(keys(:n, 1), 1, 1, mask=keys(:n, 2) == 0) /= n*(1 - mod(m, 2))) error stop 16
    if (any(maxloc(keys) /= merge([n, 1 + mod(m, 2)], 1, n > 0))) error stop 17
    if (any(maxloc(transpose(keys), 2) /= max(n*keys(300, :), 1))) error stop 18
    if (any(minloc(transpose(real(keys)), 2, transpose(keys) > 0) /= n*keys(300, :))) error stop 19
    if (is_positive() .or. .not. is_positive(round)) error stop 20
  end do
contains
  logical function is_positive(given)
    integer, intent(in), optional :: given
    is_positive = present(given) .and. given > 0
  end function

  character(300) function scattered(sparseness)
    integer, intent(in) :: sparseness
    integer :: k, which
    do k = 1, 300
      call random_number(x)
      which = 1 + int(x*4*12**sparseness)
      scattered(k:k) = letters(which:min(which, 4))
    end do
  end function

  integer function first(s, set, wanted, back)
    character(*), intent(in) :: s, set
    logical, intent(in) :: wanted, back
    integer :: k, j
    first = 0
    do k = 1, len(s)
      if (any([(s(k:k) == set(j:j), j = 1, len(set))]) .neqv. wanted) cycle
      if (back .or. first == 0) first = k
    end do
  end function

  integer function place(s, part, back)
    character(*), intent(in) :: s, part
    logical, intent(in) :: back
    integer :: k
    place = 0
    do k = 1, len(s) - len(part) + 1
      if (order(s(k:k + len(part) - 1), part) == 0 .and. (back .or. place == 0)) place = k
    end do
  end function

  integer function order(s, t)
    character(*), intent(in) :: s, t
    character(max(len(s), len(t))) :: left, right
    integer :: k
    left = s
    right = t
    order = 0
    do k = len(left), 1, -1
      if (left(k:k) /= right(k:k)) order = ichar(left(k:k)) - ichar(right(k:k))
    end do
  end function

  integer function kind_of(letter)
    character, intent(in) :: letter
    select case (letter)
    case ('a')
      kind_of = 1
    case ('b':'z')
      kind_of = 2
    case (:' ')
      kind_of = 3
    case (char(128):)
      kind_of = 4
    end select
  end function
end program
