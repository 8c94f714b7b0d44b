! A trap comes where the source has it, though the operands are known and the result is not used.
! BUILD: -O{0,2,3}
! OUTPUT: before
! STDERR: SIGFPE
! EXIT: -8
program halting_in_order
  use ieee_exceptions
  real :: zero, x
  zero = 0
  x = 1/zero
  call ieee_set_halting_mode(ieee_divide_by_zero, .true.)
  print '(a)', 'before'
  x = 1/zero
  print '(a)', 'after'
end program
