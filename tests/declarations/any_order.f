! Attributes and types may follow the statements that rest on them.
      program order
      implicit double precision (d), character*5 (s)
      parameter (n = 3, dx = 1.d0 / 3, s = 'abcdefg')
      dimension a(n, 2), k(0:n)
      real*8 a, total
      character*4 text, texts(2)*2
      character*(*) word
      parameter (word = 'seven..')
      real r*8, twice
      external twice
      intrinsic dsqrt
      complex*16 z
      if (kind(a) .ne. 8 .or. kind(r) .ne. 8 .or. kind(z) .ne. 8) stop 1
      if (size(a) .ne. 6 .or. lbound(k, 1) .ne. 0) stop 2
      if (s .ne. 'abcde' .or. dx .ne. 1.d0 / 3) stop 3
      if (len(text) .ne. 4 .or. len(texts) .ne. 2) stop 4
      if (len(word) .ne. 7) stop 5
      a = 2
      if (total(a, n, 2) .ne. 12) stop 6
      call apply(twice, dsqrt)
      end

      function total(x, m, last)
      dimension x(m, last), work(size(x) + m)
      real*8 x, total
      integer m, last
      if (size(work) .ne. 9) stop 7
      total = sum(x)
      end

      subroutine apply(f, g)
      double precision g
      if (f(2.0) .ne. 4 .or. g(4d0) .ne. 2) stop 8
      end

      real function twice(x)
      twice = 2 * x
      end
