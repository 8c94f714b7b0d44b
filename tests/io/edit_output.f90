! Every output edit descriptor; the expected text is in edit_output.out.
program edit_output
  implicit none
  real :: zero = 0
  integer :: i, label
  character(8) :: pieces(2) = ['(i2,    ', '1x,a)   ']
  print '(i5,i5.3,i2,i0,i3.0,1x,i0.4,sp,i4,ss,i4)', 12, -7, 100, -5, 0, 9, 3, 3
  print '(4(i0,1x),i0)', -128_2, huge(1_1), huge(1_8), huge(1_16), -huge(1_16)
  print '(b8,1x,b0,1x,o5.4,1x,z0,1x,z8,1x,z2,1x,z0)', 5, -1_1, 8, 255, 1.0, 4096, -1_16
  print '(f6.2,f4.2,f3.2,f2.2,f5.0,f0.2,1x,f0.0,f5.1,f8.3)', 1.005, .5, .5, .5, 2.5, -.5, .4, -.01, 999.9996
  print '(e12.4,e9.4,d12.4,e12.4e3,e10.2e1,e12.3)', 1234.56, .5, -1d-5, 1d100, 1e20, 1d200
  print '(1p,e12.4,2p,e12.4,-1p,e12.4,f8.2,2p,f8.2)', (1234.5, i = 1, 3), 12.5, .125
  print '(3es12.3,4en13.3)', 0., 9.9996, -1e-30, 0., 999.9999, .00123, 123456.
  print '(6g12.4)', 0., .09999, .099999, 1., 9999.4, 9999.6
  print '(g12.4e3,g5.1,g3.1,g4.1,1x,g0,1x,g0,1x,g0,1x,g0.3)', 1.5, 12, .true., 'abcdef', 1.5, 7, 'x', 2.
  print '(ru,2f5.1,rd,2f5.1,rz,2f5.1,rn,2f5.1,rc,2f5.1)', (.25, -.25, i = 1, 5)
  print '(f3.1,f4.1,f9.1,f9.1,f2.1,f5.1,1x,f0.1)', 1/zero, -1/zero, 1/zero, -1/zero, 1/zero, zero/zero, -1/zero
  print '(es45.35e4)', 1/3._16
  print '(f0.30)', .1d0
  print '(l1,l3,a,a5,a2)', .true., .false., 'abc', 'abc', 'abc'
  print '(a,t2,a,tl2,a,tr5,a,3x)', 'abcd', 'X', 'Y', 'Z'
  print '(2(i1,2("-",i1)),:,"unseen")', (i, i = 1, 6)
  print '("head",(i2,i2)/"tail")', 1, 2, 3
  print '(*(i0,:,", "))', [(i*i, i = 1, 5)]
  print '(dc,f5.2,dp,f5.2,2f5.1)', 1.5, 1.5, (1., -2.)
  print pieces, 4, 'parts'
  print 10, 1.5
10 format (5Hit's , 'o''k', 1pe10.2)
  assign 20 to label
  print label, 6
20 format (i3 ' assigned')
  write (*, '(a)', advance='no') 'one '
  write (*, '(a,$)') 'two '
  write (*, '(t2,a)') 'three'
end program
