module first
  integer :: clash, tolerance, unused_clash
  integer, private :: secret
  interface
    module subroutine promised(x)
      real :: x
    end subroutine
  end interface
end module

module second
  integer :: clash, unused_clash
end module

submodule (first) broken
contains
  module subroutine promised(x) ! ERROR: does not match its interface
    integer :: x
  end subroutine
  module procedure unpromised ! ERROR: there is no procedure or interface 'unpromised'
  end procedure
end submodule

subroutine names
  use first, only: secret ! ERROR: 'secret' is private in module 'first'
  use first, only: tolerence ! ERROR: did you mean 'tolerance'?
  use first
  use second
  implicit none
  real :: tolerance ! ERROR: 'tolerance' comes from module 'first'
  print *, clash ! ERROR: 'clash' is ambiguous
  print *, secret, tolerence
end subroutine

subroutine missing
  use secnod ! ERROR: did you mean 'second'?
  implicit none
  type(from_there) :: x
  x = anything
end subroutine

module metres
  interface convert
    subroutine from_metres(x)
    end subroutine
  end interface
end module

module feet
  interface convert
    subroutine from_feet(x)
    end subroutine
  end interface
end module

subroutine unreferenced
  use metres
  use feet
end subroutine

subroutine referenced
  use metres
  use feet
  call convert(1.0) ! ERROR: no call can tell 'from_metres' and 'from_feet' apart
end subroutine
