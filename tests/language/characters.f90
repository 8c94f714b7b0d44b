! Padding, comparison, substrings, deferred lengths and character-valued functions.
! BUILD: -O{0,3}
! VALGRIND
program characters
  implicit none
  call exercise(3)
contains
  subroutine exercise(n)
    integer, intent(in) :: n
    character(6) :: s
    character(n) :: automatic, row(2)
    character(:), allocatable :: text, words(:)
    character(:), pointer :: p
    character(5), target :: t
    integer :: i

    s = 'ab'
    automatic = 'abcdef'
    if (s // '|' /= 'ab    |' .or. automatic /= 'abc' .or. automatic%len /= 3) error stop 1
    if (s /= 'ab' .or. 'ab' >= 'ab!' .or. 'a' // achar(9) >= 'a' .or. '' /= ' ') error stop 2
    s = 'abcdef'
    s(2:) = s
    s(n:n - 1) = 'ignored'
    if (s /= 'aabcde' .or. len(s(n:1)) /= 0) error stop 3
    s = s(4:) // s(:3)
    if (s /= 'cdeaab') error stop 4
    text = ''
    do i = 1, n
      text = text // achar(96 + i) // text
    end do
    if (text /= 'abacaba' .or. len(text) /= 7) error stop 5
    text = text(2:4)
    text(:) = 'z'
    if (len(text) /= 3 .or. text /= 'z') error stop 6
    words = ['one', 'two']
    words = words // '!'
    words = [character(5) :: words, 'three']
    if (len(words) /= 5 .or. words(2) /= 'two!') error stop 7
    row = words(:2)(2:)
    if (any(row /= ['ne!', 'wo!'])) error stop 8
    deallocate (text)
    allocate (character(2 * n) :: text)
    t = 'hello'
    p => t(2:n + 1)
    if (len(text) /= 6 .or. len(p) /= 3 .or. p /= 'ell') error stop 9
    if (mirrored(trim(t) // '!') /= '!olleh' .or. len(mirrored(p)) /= 3) error stop 10
    if (joined(words) /= 'one!,two!,three') error stop 11
    if (any(initial(words) /= ['o', 't', 't'])) error stop 12
    select case (mirrored(p))
    case (:'l', 'm':)
      error stop 13
    case ('lle   ')
    case default
      error stop 14
    end select
  end subroutine

  pure function mirrored(s)
    character(*), intent(in) :: s
    character(len(s)) :: mirrored
    integer :: i
    do i = 1, len(s)
      mirrored(i:i) = s(len(s) + 1 - i:)
    end do
  end function

  recursive function joined(words) result(text)
    character(*), intent(in) :: words(:)
    character(:), allocatable :: text
    text = trim(words(1))
    if (size(words) > 1) text = text // ',' // joined(words(2:))
  end function

  elemental character function initial(s)
    character(*), intent(in) :: s
    initial = s
  end function
end program
