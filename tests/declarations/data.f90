program data_statements
  implicit none
  integer, parameter :: n = 3, seven = 7
  integer :: i, j, square(n, n), triangle(n, n), every_other(6), backwards(3), picked(4)
  integer :: bits, letters, old /5/
  real :: many(2000000), x, y
  complex :: z
  character(4) :: word, words(2)
  type inner
    integer :: k(2)
  end type
  type outer
    real :: r
    type(inner) :: in
  end type
  type(outer) :: one, three(3)
  integer, pointer :: p
  integer, target, save :: aim(2) = [8, 9]
  type arrow
    integer :: before = 1
    integer, pointer :: to(:)
  end type
  type(arrow) :: link

  data ((square(i, j), j = 1, n), i = 1, n) /1, 2, 3, 4, 5, 6, n*seven/
  data ((triangle(i, j), i = 1, j), j = 1, n) /6*1/
  data every_other(1::2), every_other(2::2) /3*1, 0*9, 3*-2/
  data (backwards(i), i = 3, 1, -1) /1, 2, 3/, (picked(5 - i), i = 1, 4) /1, 2, 2*3/
  data bits /z'ff'/, letters /4hABCD/, x, y /2*1/, z /(1, -2)/
  data (many(i), i = 1, 2000000) /1999999*0.0, 4.0/
  data word(1:2), word(3:) /"abc", "d"/, words /"x", "longer"/
  data one /outer(1.5, inner([2, 3]))/, three%r /1, 2, 3/, (three(i)%in%k(2), i = 1, 3) /4, 5, 6/
  data p /null()/, link%to /aim/

  if (any(square(1, :) /= [1, 2, 3]) .or. any(square(3, :) /= 7)) error stop 1
  if (triangle(2, 3) /= 1 .or. any(every_other /= [1, -2, 1, -2, 1, -2])) error stop 2
  if (any(backwards /= [3, 2, 1]) .or. any(picked /= [3, 3, 2, 1])) error stop 3
  if (bits /= 255 .or. transfer(letters, word) /= "ABCD" .or. old /= 5) error stop 4
  if (x + y /= 2 .or. z /= (1, -2) .or. sum(many) /= 4 .or. many(2000000) /= 4) error stop 5
  if (word /= "abd" .or. words(2) /= "long") error stop 6
  if (one%in%k(2) /= 3 .or. three(2)%r /= 2 .or. three(3)%in%k(2) /= 6) error stop 7
  if (associated(p) .or. link%to(2) /= 9 .or. link%before /= 1) error stop 8
end program
