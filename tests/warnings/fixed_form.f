! FLAGS: -Wall
! COMPILE-ONLY
      subroutine cards(a, b)
! WARNING@+1: the text after column 72 is ignored
      a = 1.0                                                           + b
      b = 2.0                                                           CARD0020
      b = 3.0                                                           ! a note
! WARNING@+1: a tab is not in Fortran's character set
	a = b
	b = a
      end
