subroutine mistakes(u)
  unsigned :: u
  structure /a/
    integer n(2) /1/  ! ERROR: needs one value for each of its elements
  end structure
  structure /b/
    union
      map
        real, allocatable :: x(:)  ! ERROR: is in a union, so cannot own storage
      end map
    end union
  end structure
  record /missing/ r  ! ERROR: there is no derived type 'missing'
  u = u + 1  ! ERROR: is not defined for unsigned(4) and integer(4)
  u = iand(u, 1)  ! ERROR: cannot mix unsigned with integer(4)
  u = max(u, 1)  ! ERROR: not integer(4)
  print '(<1 +>i3)', 1  ! ERROR: '1 +' is not an expression
  encode (4, '(i4)') 1  ! ERROR: ENCODE needs a size, a format and a variable
end subroutine
