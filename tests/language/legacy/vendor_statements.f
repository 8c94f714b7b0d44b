! Spellings from DEC's compilers.
! BUILD: -fautomatic
! BUILD: -fno-automatic
! STDIN: 4 5
! OUTPUT:  9
! OUTPUT:  1 2
! OUTPUT:  3
      program vendor
      virtual list(2)
      character*8 action
      accept *, list
      type 10, list(1) + list(2)
   10 format (2i2)
      first = count up()
      type '(2i2)', int(first), int(count up())
      type 10, nested(2)
      open (1, file='data', carriagecontrol='LIST', buffered='yes')
      write (1, *) 1
      close (1)
      open (1, file='data', readonly, shared)
      inquire (1, action=action)
      if (action .ne. 'READ') stop 1
      end

      function count up()
      static calls
      real, static :: step
      if (step .eq. 0) step = 1
      calls = calls + step
      count up = calls
      end

      recursive function nested(n) result(total)
      save
      automatic mine
      integer total
      mine = n
      total = 0
      if (n .gt. 0) total = nested(n - 1)
      total = total + mine
      end
