! Output appears in order with the host's, also from a queue, and STOP ends the program.
! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE=sim
! OUTPUT: before
! OUTPUT:            7 T text
! OUTPUT:   1  3  5| 2.50
! OUTPUT: one statement, 0 and 1
! OUTPUT: one statement, 0 and 1
! OUTPUT: one statement, 0 and 1
! OUTPUT: between
! OUTPUT: queued
! OUTPUT: after
! STDERR: ERROR STOP 3
! EXIT: 3
program output
  implicit none
  integer :: a(5), i
  a = [1, 2, 3, 4, 5]
  print '(a)', 'before'
  !$acc serial
  print *, a(2) + a(5), .true., 'text'
  write (*, '(3i3)', advance='no') a(::2)
  write (6, '("|", f5.2)') a(5)/2.0
  !$acc end serial
  !$acc parallel loop
  do i = 1, 3
    print '(a, i0, a, i0)', 'one statement, ', 0*i, ' and ', a(1)
  end do
  print '(a)', 'between'
  !$acc serial async(1)
  print '(a)', 'queued'
  !$acc end serial
  !$acc wait
  print '(a)', 'after'
  !$acc parallel loop
  do i = 1, 500
    if (i > 100) error stop 3
  end do
  print '(a)', 'not reached'
end program
