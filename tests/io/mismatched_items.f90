! Which descriptors take which types, on output and on input: a dot is an error.
! OUTPUT: integer   IL..AZG. IL..AZG.
! OUTPUT: logical   .L..AZG. .L..AZG.
! OUTPUT: real      ..FEAZG. ..FEAZG.
! OUTPUT: complex   ..FEAZG. ..FEAZG.
! OUTPUT: character ....AZG. ....AZG.
program mismatched_items
  implicit none
  character(*), parameter :: edits(8) = [character(4) :: 'I5', 'L5', 'F5.1', 'E9.1', 'A4', 'Z9', 'G9.1', 'DT']
  character(*), parameter :: types(5) = [character(9) :: 'integer', 'logical', 'real', 'complex', 'character']
  integer, parameter :: bad_format = 5006
  character(40) :: line, format
  character(8) :: written, taken
  integer :: i = 1, type, edit, out, in
  logical :: l = .true.
  real :: r = 1
  complex :: c = 1
  character(4) :: t = '1'
  do type = 1, size(types)
    do edit = 1, size(edits)
      format = '(2'//trim(edits(edit))//')'
      line = ''
      select case (type)
      case (1); write (line, format, iostat=out) i; read (line, format, iostat=in) i
      case (2); write (line, format, iostat=out) l; read (line, format, iostat=in) l
      case (3); write (line, format, iostat=out) r; read (line, format, iostat=in) r
      case (4); write (line, format, iostat=out) c; read (line, format, iostat=in) c
      case (5); write (line, format, iostat=out) t; read (line, format, iostat=in) t
      end select
      written(edit:edit) = merge('.', edits(edit) (1:1), out == bad_format)
      taken(edit:edit) = merge('.', edits(edit) (1:1), in == bad_format)
    end do
    print '(a, 2(1x, a))', types(type), written, taken
  end do
end program
