program lengths
  implicit none
  integer :: mistake, n
  integer(1) :: small
  character(3) :: three(2)
  character(:), allocatable :: unshaped(:)
  read *, mistake
  n = merge(3, 2, mistake == 0)
  call strings('abcd'(:n), n)
  if (mistake == 6) unshaped = 'a'  ! 6: a scalar cannot give it a shape
  do small = 120, merge(127, 126, mistake == 7)  ! 7: overflows as its loop ends
  end do
contains
  subroutine strings(text, n)
    character(*) :: text
    integer :: n
    character(n) :: pair(2)
    character(3), allocatable :: copy
    pair = text
    if (mistake <= 1) three = [text, 'abc']  ! 1: the items of the constructor differ in length
    if (mod(mistake, 100) == 2 .or. n == 3) three = merge(text, 'abc', n > 0)  ! 2: sources of 'merge'
    if (mistake == 3 .or. n == 3) allocate (copy, source=text)  ! 3: and its source differ in length
    if (mistake == 4 .or. n == 3) call take(pair)  ! 4: and its actual argument differ in length
    if (mistake == 5 .or. n == 3) call bound(pair)
  end subroutine
  subroutine take(words)
    character(3) :: words(:)
    words = 'x'
  end subroutine
  subroutine bound(any_rank)
    character(*) :: any_rank(..)
    n = ubound(any_rank, 4 - n)  ! 5: exceeds the rank
  end subroutine
end program
