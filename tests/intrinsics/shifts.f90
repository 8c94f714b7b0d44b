! Shifts fuse into the loop that uses them, which is cut at their seams.
! BUILD: -O{0,3}
! EMIT: -O2 -emit-ir=optimize-loops
! CHECK-LABEL: smooth
! CHECK-NOT: fir.allocmem
! CHECK: fir.do_loop
! CHECK: fir.do_loop
! CHECK: func.return
subroutine smooth(y, x, n, left, right)
  integer, intent(in) :: n, left, right
  integer, intent(in) :: x(n)
  integer, intent(out) :: y(n)
  y = cshift(x, left) + 100*cshift(x, right) + 10000*eoshift(x, left, -1)
end subroutine

program shifts
  implicit none
  integer :: x(40), y(40), square(5, 5), n, left, right, i, far
  integer, allocatable :: tall(:, :), wide(:, :)

  x = [(i, i = 1, 40)]
  do n = 0, 40, 8
    do left = -45, 45, 3
      do right = -2, 41, 7
        call smooth(y, x, n, left, right)
        do i = 1, n
          far = merge(i + left, -1, i + left >= 1 .and. i + left <= n)
          if (y(i) /= modulo(i + left - 1, n) + 1 + 100*(modulo(i + right - 1, n) + 1) + 10000*far) error stop 1
        end do
      end do
    end do
  end do

  ! The result may be assigned to its own argument.
  x = cshift(x, 1)
  if (x(1) /= 2 .or. x(40) /= 1) error stop 2
  square = reshape([(i, i = 1, 25)], [5, 5])
  square = transpose(square)
  if (square(1, 2) /= 2 .or. square(2, 1) /= 6) error stop 3
  square = spread(square(:, 5), 1, 5)
  if (any(square(3, :) /= [5, 10, 15, 20, 25])) error stop 4

  do n = 0, 19
    tall = reshape([(i, i = 1, 7*n)], [n, 7])
    wide = transpose(tall) + 1
    if (any([(wide(:, i) /= tall(i, :) + 1, i = 1, n)])) error stop 6
  end do

  if (any(shifted(['a', 'b']) /= ['b', ' ']) .or. any(shifted(['a', 'b'], 'z') /= ['b', 'z'])) error stop 5
contains
  function shifted(letters, boundary)
    character, intent(in) :: letters(2)
    character, intent(in), optional :: boundary
    character :: shifted(2)
    shifted = eoshift(letters, 1, boundary)
  end function
end program
