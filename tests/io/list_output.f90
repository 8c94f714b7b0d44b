! List-directed and namelist output; the expected text, in list_output.out, is also gfortran's.
program list_output
  implicit none
  type :: point
    integer :: tag(2)
    character(3) :: name
    logical :: on
  end type
  type(point) :: points(2) = [point([1, 1], 'a"b', .true.), point([2, 3], 'c', .false.)]
  integer :: i, grid(0:2, 3) = reshape([(i, i = 1, 9)], [3, 3])
  real :: zero = 0, weights(4) = [1., 1., 2.5, 1e-3]
  namelist /state/ points, grid, weights
  print *, 1_1, -1_2, 1, 1_8, 1_16, .true., 'a', 'b', 1
  print *, 0., 1., .1, .099, 1e9, -123456.7
  print *, 1d0/3, 1d100, 1d17
  print *, 1e-100_16
  print *, (1., -2.), (1d0, 2d100)
  print *, 1/zero, -1/zero, zero/zero
  print *
  print *, points
  print *, grid(2:0:-2, :), grid([2, 0], 1) + 1, (grid(i, i + 1), i = 0, 2), i
  write (*, *, decimal='comma') 1.5, (1., 2.)
  write (*, *, delim='apostrophe') "it's", 'x'
  write (*, *, sign='plus') 1, 1.
  write (*, state)
end program
