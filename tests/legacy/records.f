! DEC's structures need no flag.
! BUILD: -O{0,3}
! WITH: inputs/layouts.f90
      use layouts, only: date
      implicit none
      structure /register/
        union
          map
            integer*4 whole /z'01020304'/
          end map
          map
            integer*2 low, %fill
          end map
          map
            byte part(4)
          end map
        end union
      end structure
      structure /event/
        parameter (most = 3)
        character*4 name /'none'/
        record /date/ day
        structure inner(2)
          real*8 x, y(3) /1, 2*5/
          integer ne
        end structure
        record /register/ r
      end structure
      integer most, i
      record /event/ event, list(most), /register/ r, s
      data list(2).day.year /1977/

      event.day.year = 2000
      event.inner(2).x = 1 + event.inner(1).y(3)*2**2
      i = -event.day.year + 2*list(2).day.year - 1
      if (i.ne.1953.or.event.inner(2).x.ne.21) error stop 1
      if (event.day.year.lt.list(2).day.year) error stop 2
      event.inner(1).ne = 3
      if (event.inner(1).ne.gt.3.or.event.name.ne.'none') error stop 3
      call advance(event.day.year)
      if (event%day%year .ne. 2001 .or. sizeof(r) .ne. 4) error stop 4

      if (r.low .ne. 772 .or. event.r.part(4) .ne. 1) error stop 5
      r.part = r.part(4:1:-1) + r.low/772
      if (r.whole .ne. z'05040302') error stop 6
      open (1, status='scratch', form='unformatted')
      write (1) r, 7
      rewind 1
      read (1) s, i
      if (s.whole .ne. r.whole .or. i .ne. 7) error stop 7
      end

      subroutine advance(year)
      integer year
      year = year + 1
      end
