! Results of every type, character arguments and a callback, across gfortran's conventions.
program linear_algebra
  implicit none
  real, external :: sdot
  complex, external :: cdotc
  complex(8), external :: zdotu
  logical, external :: lsame
  integer, external :: ilaenv
  real(8) :: a(2, 2), b(2, 2), x(2), re(2), im(2), work(20)
  logical :: flags(2)
  integer :: pivots(2), info, chosen
  if (sdot(2, [1., 2.], 1, [3., 4.], 1) /= 11) error stop 1
  if (cdotc(1, [(1., 2.)], 1, [(3., 4.)], 1) /= (11., -2.)) error stop 2
  if (zdotu(1, [(1d0, 2d0)], 1, [(3d0, 4d0)], 1) /= (-5d0, 10d0)) error stop 3
  if (.not. lsame('n', 'N') .or. lsame('t', 'N')) error stop 4
  if (ilaenv(1, 'DGETRF', ' ', 100, 100, -1, -1) <= 1) error stop 5
  a = reshape([2, 0, 1, 3], [2, 2])
  call dgemm('T', 'N', 2, 2, 2, 1d0, a, 2, a, 2, 0d0, b, 2)
  if (any(b /= matmul(transpose(a), a))) error stop 6
  x = matmul(b, [1d0, 2d0])
  call dgesv(2, 1, b, 2, pivots, x, 2, info)
  if (info /= 0 .or. any(abs(x - [1, 2]) > 1d-12)) error stop 7
  call dgees('N', 'S', is_large, 2, a, 2, chosen, re, im, b, 2, work, 20, flags, info)
  if (chosen /= 1 .or. abs(re(1) - 3) > 1d-12) error stop 8
contains
  logical function is_large(re, im)
    real(8) :: re, im
    is_large = hypot(re, im) > 2.5d0
  end function
end program
