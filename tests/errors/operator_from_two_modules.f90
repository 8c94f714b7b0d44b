! Two modules may define the same operation, as long as the program does not use it.
module first
  interface operator(.twice.)
    module procedure doubled, repeated
  end interface
contains
  integer function doubled(i)
    integer, intent(in) :: i
    doubled = 2 * i
  end function
  character(2) function repeated(c)
    character, intent(in) :: c
    repeated = c // c
  end function
end module

module second
  interface operator(.twice.)
    module procedure squared
  end interface
contains
  integer function squared(i)
    integer, intent(in) :: i
    squared = i * i
  end function
end module

program both
  use first
  use second
  print *, .twice. 'a'
  print *, .twice. 3  ! ERROR: it may be 'doubled' or 'squared'
end program
