module first
  interface twin
    module procedure twin
  end interface
  integer, bind(c, name='taken') :: label
contains
  subroutine twin(i)
  end
end
module second
  interface twin
    module procedure twin
  end interface
  type :: shape
  end type
contains
  subroutine twin(x)
  end
  pure subroutine reset(s)
    class(shape), intent(out) :: s  ! WARNING: should not be polymorphic and INTENT(OUT)
  end
end
function vector()
  real :: vector(3)
  vector = 0
end
subroutine jumps(*)
end
subroutine uses(a, picks)
  use first
  use second
  interface
    real function vector()        ! ERROR: does not match this interface
    end
    subroutine taken() bind(c)    ! ERROR: is already that of some data
    end
    subroutine later(x)
      real, asynchronous :: x(:)
    end
  end interface
  real :: a(3)
  integer :: picks(2)
  real, pointer :: p(:)
  call jumps()                    ! WARNING: takes 1 alternate returns, not 0
  call other(twin)                ! ERROR: 'twin' is ambiguous
  call later(a(picks))            ! ERROR: cannot take a copy of a section
  p(1:2) => null()                ! ERROR: bounds cannot be remapped onto NULL()
end
subroutine storage()
  type :: preset
    sequence
    integer :: i = 7
  end type
  type(preset) :: shared          ! ERROR: has default initialization, so cannot be in COMMON
  common j
  equivalence (shared, j)
end
