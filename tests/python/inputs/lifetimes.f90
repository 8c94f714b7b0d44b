module lifetimes
  implicit none
  type :: field
    real(8), allocatable :: u(:)
    real(8), pointer :: p(:) => null()
    integer :: k = 1
  contains
    final :: count_final
  end type
  type :: node
    integer :: cls = 0, in = 1, in_ = 2
    type(node), pointer :: next => null()
  end type
  abstract interface
    subroutine filler(self, lambda)
      import
      type(field), intent(inout) :: self
      real(8), intent(out) :: lambda(:)
    end subroutine
    real(8) function scalar(x)
      real(8), intent(in) :: x
    end function
  end interface
  integer :: finalized = 0
  real(8) :: own(3) = [1, 2, 3]
  !$omp threadprivate(own)
  real(8), allocatable :: kept(:), resident(:)
  !$acc declare create(resident)
contains
  subroutine count_final(self)
    type(field), intent(inout) :: self
    finalized = finalized + 1
  end subroutine

  recursive real(8) function descend(f, depth, n) result(total)
    procedure(scalar) :: f
    integer, intent(in) :: depth, n
    real(8), allocatable :: work(:), gone(:), moved(:)
    character(:), allocatable :: text
    class(*), allocatable :: anything
    type(field) :: one, several(depth + 1)
    allocate(work(n), gone(n), moved(n), one%u(n), several(1)%u(n), source=1d0)
    text = repeat("x", 8*n)
    anything = one
    deallocate(gone)
    call move_alloc(moved, kept)
    block
      type(field), allocatable :: inner(:)
      inner = [one]
      if (depth == 0) then
        total = f(sum(work))
      else
        total = descend(f, depth - 1, n) + inner(1)%u(n)
      end if
    end block
  end function

  function allocatable_result(n) result(r)
    integer, intent(in) :: n
    real(8), allocatable :: r(:)
    allocate(r(n), source=1d0)
    if (n > 0) error stop
  end function

  function sized_result(n) result(r)
    integer, intent(in) :: n
    real(8) :: r(n)
    r = 1
    if (n > 0) error stop
  end function

  type(field) function object_result(n) result(r)
    integer, intent(in) :: n
    allocate(r%u(n), source=1d0)
    if (n > 0) error stop
  end function

  subroutine in_team(n)
    integer, intent(in) :: n
    real(8), allocatable :: shared(:)
    allocate(shared(n), source=1d0)
    !$omp parallel num_threads(2)
    block
      real(8), allocatable :: mine(:)
      mine = shared + allocatable_result(n)
    end block
    !$omp end parallel
  end subroutine

  subroutine link(first, second)
    type(node), intent(inout) :: first
    type(node), target :: second
    first%next => second
  end subroutine

  subroutine fill(f, lambda_, lambda)
    procedure(filler) :: f
    real(8), intent(out) :: lambda_(2)
    real(8), intent(in) :: lambda
    type(field) :: local
    call f(local, lambda_)
    if (associated(local%p)) lambda_ = lambda*local%p
  end subroutine

  recursive subroutine overflow(n)
    integer, intent(in) :: n
    call overflow(n + 1)
    print *, n
  end subroutine
end module
