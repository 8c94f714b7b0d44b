! OUTPUT: it's  9 ok
#define SQUARE(x) ((x) * (x))
c     Blanks mean nothing here; see src/*.f for more.
      pro gram old
      include 'inputs/sizes.h'
      real*8 d1, do10i
      integer if(2), total /0/
      do 10 i = 1.5
      if (1) = 1 0
      do 10 i = 1, n
         do 10, j = 1,
     &      n
   10 total = total + 1
      d1 = 2 * -do10i
      if (d1 .ne. -3 .or. if(1) .ne. 10) stop 1
#if defined(SQUARE) && !defined UNSET
      if (total - SQUARE(n)) 30, 20, 30                                 SEQ00010
#endif
20	write (*, 40) total
	stop
   30 stop 2
   40 format (4hit's, i3, ' ok')
      end
