! DEC's input and output. Variable format expressions are evaluated as
! the list goes along.
! BUILD: -O{0,2}
      character*40 line, word
      integer buffer(3), v(9), width(3)
      data width /2, 3, 4/
      n = 3
      write (line, 10) (i, i = 1, n)
   10 format (<n>i<width(i)>, <n - 1>x, '<n>')
      if (line .ne. ' 1  2   3  <n>') error stop 1
      write (line, '(<n-3>(i9), <n-3>a, f<2*n>.<n>)') 1.5
      if (line .ne. ' 1.500') error stop 2
      line = '4 5 6 7 8 9'
      read (line, 20) n, (v(i), i = 1, n)
   20 format (i1, <n>i2)
      if (n .ne. 4 .or. v(4) .ne. 8) error stop 3

      encode (12, 30, buffer) 42, 2.5
   30 format (i4, f8.2)
      decode (12, 30, buffer, iostat=k) n, x
      if (k .ne. 0 .or. n .ne. 42 .or. x .ne. 2.5) error stop 4
      decode (4, '(i4)', buffer(3), err=40) n
      error stop 5

   40 open (1, file='printed', carriagecontrol='fortran', noshared)
      write (1, '(a)') '1title', '0text', '+____'
      close (1)
      open (1, file='printed', access='stream', readonly)
      read (1) word(1:19)
      close (1, status='delete')
      line = char(12)//'title'//char(13)//char(10)//char(10)//'text'
      if (word(1:19) .ne. line(1:13)//char(13)//'____'//char(13))
     &  error stop 6
      open (1, name='printed', type='old')
      write (1, '(a, \)') 'seven'
      write (1, '(a)') ' up'
      rewind 1
      read (1, '(q, 2x, q, a)') n, k, word
      if (n .ne. 8 .or. k .ne. 6 .or. word .ne. 'ven up') error stop 7

! Fortran 2023 took these names for intrinsics.
      call split(line, n)
      if (next(n) .ne. 41) error stop 8
      end

      subroutine split(line, n)
      character*(*) line
      n = len(line)
      end

      function next(n)
      next = n + 1
      end
