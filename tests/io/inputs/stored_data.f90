! With the argument `write`, makes a file in every form and access. Without it, reads them all back.
program stored_data
  implicit none
  type :: point
    integer(1) :: tag
    real(8) :: place(2)
    character(3) :: name
  end type
  type :: sample
    integer(1) :: i1; integer(2) :: i2; integer(4) :: i4; integer(8) :: i8; integer(16) :: i16
    real(4) :: r4; real(8) :: r8; real(10) :: r10; real(16) :: r16
    complex(4) :: c4; complex(8) :: c8
    logical(1) :: l1; logical(4) :: l4
    character(7) :: text
    type(point) :: inner
  end type
  type(sample), parameter :: stored = sample(-128_1 + 1_1, 32767_2, -123456789, huge(1_8), -huge(1_16), &
    1/3., -acos(-1d0), 1e4000_10/3, 1e-4000_16/7, (1.5, -tiny(1.)), (huge(1d0), 0.1d0), .true., .false., &
    'it''s "', point(7, [1d-300, -2d0], 'abc'))
  type(sample), parameter :: blank = sample(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, .false., .true., '', point(0, 0, ''))
  character(*), parameter :: accesses(3) = [character(10) :: 'sequential', 'direct', 'stream']
  character(*), parameter :: orders(2) = [character(10) :: 'native', 'big_endian']
  character(*), parameter :: edits = '(5i41, 8es46.36e4, 2l2, a, i2, 2es26.17e3, a)'
  character(*), parameter :: with_return = 'one'//achar(13)//'line'
  character(3, 4), parameter :: wide = char(int(z'3b1'), 4)//char(int(z'1f600'), 4)//4_'z'
  type(sample) :: s
  character(3, 4) :: w
  character(20) :: line
  logical :: writing
  integer :: i, j, record
  namelist /group/ s

  writing = command_argument_count() > 0
  do i = 1, size(accesses)
    do j = 1, size(orders)
      call connect('unformatted', accesses(i), trim(orders(j)), orders(j))
      do record = 1, 2
        call start
        if (i == 2 .and. writing) write (1, rec=3 - record) s, w
        if (i /= 2 .and. writing) write (1) s, w
        if (i == 2 .and. .not. writing) read (1, rec=record) s, w
        if (i /= 2 .and. .not. writing) read (1) s, w
        call check(w == wide)
      end do
      if (i == 1 .and. .not. writing) then
        backspace (1)
        call start
        read (1) s
        call check(.true.)
      end if
      call finish(i)
    end do
    call connect('formatted', accesses(i), 'edited', 'native')
    call start
    if (i == 2 .and. writing) write (1, edits, rec=1) s
    if (i /= 2 .and. writing) write (1, edits) s
    if (i == 2 .and. .not. writing) read (1, edits, rec=1) s
    if (i /= 2 .and. .not. writing) read (1, edits) s
    call check(.true.)
    call finish(i)
  end do

  open (1, file='lists', delim='quote', encoding='utf-8')
  call start
  if (writing) then
    write (1, *) s, w
    write (1, *, decimal='comma') s
    write (1, group)
    write (1, '(a)') with_return
    write (1, '(a)', advance='no') 'unfinished'
  else
    call start; read (1, *) s, w; call check(w == wide)
    call start; read (1, *, decimal='comma') s; call check(.true.)
    call start; read (1, group); call check(.true.)
    read (1, '(a)') line; call check(line == with_return)
    read (1, '(a)') line; call check(line == 'unfinished')
  end if
  call finish(1)
  call resume_random_numbers
  print '(a)', 'whole'
contains
  subroutine connect(form, access, suffix, order)
    character(*), intent(in) :: form, access, suffix, order
    if (access == 'direct') then
      open (1, file='direct.'//suffix, form=form, access=access, convert=order, recl=merge(700, 160, form == 'formatted'))
    else
      open (1, file=trim(access)//'.'//suffix, form=form, access=access, convert=order)
    end if
  end subroutine

  subroutine start
    s = merge(stored, blank, writing)
    w = merge(wide, 4_'   ', writing)
  end subroutine

  subroutine check(also)
    logical, intent(in) :: also
    character(700) :: found, expected
    write (found, edits) s
    write (expected, edits) stored
    inquire (1, name=line)
    if (found /= expected .or. .not. also) error stop 'wrong data in '//line
  end subroutine

  ! Nothing may be left over.
  subroutine finish(access)
    integer, intent(in) :: access
    character(11) :: form
    integer :: status
    inquire (1, form=form)
    status = -1
    if (.not. writing .and. access /= 2 .and. form == 'FORMATTED') read (1, '(a)', iostat=status) line
    if (.not. writing .and. access /= 2 .and. form /= 'FORMATTED') read (1, iostat=status) line(1:1)
    if (status /= -1) error stop 'data is left over'
    close (1)
  end subroutine

  ! A state saved in mid-stream, with the numbers that followed it.
  subroutine resume_random_numbers
    integer :: state(8), size
    real(4) :: r4(5), e4(5)
    real(8) :: r8(40), e8(40)
    real(10) :: r10, e10
    real(16) :: r16, e16
    open (1, file='random', form='unformatted')
    call random_seed(size=size)
    if (size /= 8) error stop 'the size of a seed has changed'
    if (writing) then
      call random_number(r8)
      call random_seed(get=state)
    else
      read (1) state, e4, e8, e10, e16
      call random_seed(put=state)
    end if
    call random_number(r4); call random_number(r8); call random_number(r10); call random_number(r16)
    if (writing) then
      write (1) state, r4, r8, r10, r16
    else if (any(r4 /= e4) .or. any(r8 /= e8) .or. r10 /= e10 .or. r16 /= e16) then
      error stop 'a saved seed gives other numbers'
    end if
    close (1)
  end subroutine
end program
