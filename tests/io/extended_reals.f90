! X86-ONLY: kind 10 is the x87 unit's
! OUTPUT:   0.333333333333333333342
! OUTPUT:   3.33333333333333333342E-0001
program extended_reals
  if (transfer(0.1_10, 0_8) /= int(z'cccccccccccccccd', 8)) error stop 1
  print *, 1._10/3
  print '(es30.20e4)', 1/3._10
end program
