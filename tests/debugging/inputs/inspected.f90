module settings
  implicit none
  type :: cell
    integer :: id = 7
    real, allocatable :: values(:)
    type(cell), pointer :: next => null()
  end type
  real(8) :: tolerance = 0.25
contains
  subroutine work(a, n, b, label)
    integer, intent(in) :: n
    real, intent(inout) :: a(0:n), b(:, :)
    character(*), intent(in) :: label
    integer :: i, twice
    a(0) = len(label) ! first statement
    !$omp parallel do private(twice)
    do i = 1, n
      twice = 2*i
      a(i) = twice + b(1, 1) ! in the region
    end do
  end subroutine
end module

program inspected
  use settings
  implicit none
  type(cell) :: c
  real :: a(3) = [1, 2, 3], grid(2, 4)
  integer, allocatable :: counts(:), unused(:)
  character(5) :: word = 'hello'
  complex :: z
  logical :: ready
  integer :: i
  c%values = [1.5, 2.5]
  allocate (counts(-1:1), source=4)
  grid = reshape([(i, i = 1, 8)], [2, 4])
  z = (1, -2)
  ready = .true.
  call work(a, 2, grid(:, ::2), word) ! the call
  print *, a
end program
