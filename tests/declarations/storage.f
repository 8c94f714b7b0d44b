! COMMON, EQUIVALENCE, BLOCK DATA, ENTRY results and Cray pointers.
      block data
      common /mixed/ i, d /text/ line
      double precision d
      character line*8
      data i, d, line /1, 2.5d0, 'abcdefgh'/
      end

      program storage
      double precision d
      common /mixed/ i, d /text/ halves // first(2)
      common second
      character halves(2)*4, middle*2
      integer whole(6), part(2), grid(2, 2), beyond(5), bits
      equivalence (whole(3), part), (part(2), grid(2, 1))
      equivalence (middle, halves(1)(4:4)), (beyond, first(2))
      equivalence (bits, one)
      real view(2)
      pointer (address, view)
      real store(3)
      data whole /1, 2, 3, 4, 5, 6/

      if (i .ne. 1 .or. d .ne. 2.5 .or. loc(d) - loc(i) .ne. 8) stop 1
      if (halves(2) .ne. 'efgh' .or. middle .ne. 'de') stop 2
      if (part(1) .ne. 3 .or. grid(2, 2) .ne. 6) stop 3
      one = 1
      if (bits .ne. 1065353216) stop 4
      beyond(5) = 9
      second = 3
      call blank
      if (whole_part(2.5) .ne. 2 .or. nearest_to(2.5) .ne. 3) stop 5
      store = [1, 2, 3]
      address = loc(store(2))
      if (view(2) .ne. 3) stop 6
      if (next() .ne. 1) stop 7
      if (next() .ne. 2) stop 8
      end

      subroutine blank
      common x(3), k(3)
      if (x(3) .ne. 3 .or. k(3) .ne. 9) stop 9
      end

      function whole_part(x)
      whole_part = aint(x)
      return
      entry nearest_to(x)
      nearest_to = nint(x)
      end

      function next()
      equivalence (count_, kount), (kount, other)
      integer count_, other
      data other /0/
      count_ = count_ + 1
      next = kount
      end
