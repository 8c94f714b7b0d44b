module columns
  implicit none
  real(8) :: weight = 2
  integer, allocatable :: table(:)
  integer :: linked(3)
  integer, parameter :: offsets(0:3) = [4, 3, 2, 1]
  type :: cell
    integer :: value = 5
    integer, allocatable :: history(:)
  end type
  !$acc declare copyin(weight) create(table) link(linked)
contains
  subroutine normalize(x)
    !$acc routine vector
    real(8), intent(inout) :: x(:)
    real(8) :: total, squares(size(x))
    integer :: i
    total = 0
    !$acc loop vector reduction(+:total)
    do i = 1, size(x)
      squares(i) = x(i)**2
      total = total + squares(i)
    end do
    if (total == 0) return
    call rescale(x, squares(size(x):1:-1), weight/total)
  end subroutine

  subroutine rescale(x, y, factor)
    !$acc routine vector
    real(8), intent(out) :: x(:)
    real(8), intent(in) :: y(:), factor
    integer :: i
    !$acc loop vector
    do i = 1, size(x)
      x(i) = y(i)*factor
    end do
  end subroutine

  integer function looked_up(i)
    !$acc routine seq
    integer, intent(in) :: i
    integer :: primes(3) = [2, 3, 5]
    looked_up = table(i) + primes(mod(i, 3) + 1)*linked(mod(i, 3) + 1)
  end function

  integer function calls()
    !$acc routine seq
    integer :: count = 10
    count = count + 1
    calls = count
  end function

  recursive integer function fibonacci(n) result(f)
    !$acc routine seq
    integer, value :: n
    f = n
    if (n > 1) f = fibonacci(n - 1) + fibonacci(n - 2)
  end function
end module
