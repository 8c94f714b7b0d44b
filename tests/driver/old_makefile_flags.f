! FLAGS: -fno-automatic -finit-local-zero -fbackslash -fno-underscoring
! FLAGS: -fconvert=big-endian -ffixed-line-length-132 -fwrapv
      program old
      integer*1 bytes(8)
      interface
        integer function bare() bind(c, name='next')
        end
      end interface
      n = 1                                                             + 1
      if (n .ne. 2 .or. len('a\n\\') .ne. 3) error stop 1
      if (next() .ne. 1) error stop 2
      if (bare() .ne. 2) error stop 3
      open (9, file='data', form='unformatted')
      write (9) 258
      close (9)
      open (9, file='data', access='stream', convert='native')
      read (9) bytes
      if (any(bytes .ne. [0, 0, 0, 4, 0, 0, 1, 2])) error stop 4
      n = huge(n) - command_argument_count()
      if (n + 1 .gt. n) error stop 5
      end

      function next()
      kount = kount + 1
      next = kount
      end
