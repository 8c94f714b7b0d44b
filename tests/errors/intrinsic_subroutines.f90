integer :: values(3)
character(kind=4, len=80) :: wide
do i = 1, 3
  call system_clock(i)  ! ERROR: 'i' is the variable of an enclosing loop
end do
call date_and_time(values=values)  ! ERROR: must have at least 8 elements
call get_command(wide)  ! ERROR: must have the default character kind
end
