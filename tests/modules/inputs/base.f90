module base
  use iso_fortran_env, only: real64
  implicit none
  private
  public :: real64, item, describe, operator(+), counter, table, fine, items, stars, settings
  public :: shared, alias, hook, hidden_binding

  type item
    integer :: weight = 3
    character(:), allocatable :: label
  contains
    procedure :: heavier
    procedure, private :: secret
  end type
  type pair
    integer :: a(2)
  end type
  interface describe
    module procedure describe_integer
  end interface
  interface operator(+)
    module procedure combine
  end interface

  integer, protected :: counter = 7
  real(real64), parameter :: table(-1:1) = [-0.0_real64, 0.1_real64, huge(1.0_real64)]
  real(16), parameter :: fine = 1.0e4000_16 / 3
  type(pair), parameter :: items(2) = [pair([1, 2]), pair([3, 4])]
  integer :: shared, alias
  common /block/ shared
  equivalence (shared, alias)
  namelist /settings/ shared
  procedure(describe_integer), pointer :: hook => describe_integer
contains
  integer function heavier(self)
    class(item), intent(in) :: self
    heavier = self%weight + 1
  end function
  integer function secret(self)
    class(item), intent(in) :: self
    secret = 1
  end function
  integer function hidden_binding(self)
    class(item), intent(in) :: self
    hidden_binding = self%secret()
  end function
  character(7) function describe_integer(i)
    integer, intent(in) :: i
    describe_integer = "integer"
  end function
  type(item) function combine(a, b)
    type(item), intent(in) :: a, b
    combine%weight = a%weight + b%weight
  end function
  pure integer function doubled(n)
    integer, intent(in) :: n
    doubled = 2 * n
  end function
  function stars(n)
    integer, intent(in) :: n
    character(doubled(n) + counter) :: stars
    stars = repeat("*", len(stars))
  end function
end module
