! The second image ends as the argument says, while the others wait for it.
program ending
  character(9) :: how
  integer, pointer, volatile :: nowhere => null()
  call get_command_argument(1, how)
  if (this_image() == 2) then
    if (how == 'error') error stop 7
    if (how == 'stop') stop
    if (how == 'crash') nowhere = 1
  end if
  sync all
  print *, 'alive'
end program
