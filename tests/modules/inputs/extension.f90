module extension
  use base, thing => item
  implicit none
  type, extends(thing) :: crate
  contains
    procedure :: heavier, secret
  end type
  interface describe
    module procedure describe_real
  end interface
contains
  integer function heavier(self)
    class(crate), intent(in) :: self
    heavier = 100
  end function
  integer function secret(self)
    class(crate), intent(in) :: self
    secret = 2
  end function
  character(4) function describe_real(x)
    real, intent(in) :: x
    describe_real = "real"
  end function
end module
