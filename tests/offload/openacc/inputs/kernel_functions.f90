module kernel_functions
  implicit none
contains
  function tripled(y) result(r)
    real, intent(in) :: y(:)
    real :: r(size(y))
    integer :: i
    !$omp target teams distribute parallel do map(from: r)
    do i = 1, size(y)
      r(i) = 3*y(i)
    end do
  end function
end module

function halved(y) result(r)
  real, intent(in) :: y(8)
  real :: r(8)
  !$acc kernels present(r)
  r = y/2
  !$acc end kernels
end function

function on_host(y) result(r)
  real, intent(in) :: y(8)
  real :: r(8)
  r = y
end function
