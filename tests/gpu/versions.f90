! Nests that get a second kernel for some sizes, and `kernels` regions that the host divides.
! FLAGS: -fopenacc -fopenmp -fdo-concurrent=device
! ENV: PYFLANG_DEVICE=sim
module cases
  type sample
    integer :: count
    real(8) :: values(40)
  end type
contains
  subroutine turn(a, b, z, w)
    integer, intent(inout) :: a(-1:, :, 0:)
    integer, intent(out) :: b(:, :, :)
    complex, intent(in) :: z(:, :)
    complex, intent(out) :: w(:, :)
    integer :: i, j, k, t
    !$omp target teams distribute parallel do collapse(3) private(t)
    do k = 1, size(b, 1)
      do j = 1, size(b, 2)
        do i = 1, size(b, 3)
          t = a(i - 2, j, k - 1) + j
          b(k, j, i) = t
          if (t > 50) b(k, j, i) = -t
        end do
      end do
    end do
    do concurrent(i=1:size(z, 1), j=1:size(z, 2))
      w(j, i) = conjg(z(i, j))
    end do
  end subroutine

  pure subroutine halves(x, low, high)
    !$acc routine seq
    integer, intent(in) :: x
    integer, intent(out) :: low, high
    low = x/2
    high = x - low
  end subroutine

  subroutine bump(x)
    !$acc routine seq
    integer, intent(inout) :: x(3)
    x = x + 1
  end subroutine
end module

program versions
  use cases
  implicit none
  integer, parameter :: n = 300
  integer :: a(70, 2, 33), b(33, 2, 35), i, j, k, step, x(-5:n + 5), y(n), total
  complex :: z(40, 34), w(34, 40)
  type(sample) :: samples(3), copies(3)
  a = reshape([(mod(i, 61), i=1, size(a))], shape(a))
  z = reshape([(cmplx(i, -2*i), i=1, size(z))], shape(z))
  call turn(a(::2, :, :), b, z, w)
  do concurrent(k=1:33, j=1:2, i=1:35)
    if (b(k, j, i) /= merge(-1, 1, a(2*i - 1, j, k) + j > 50)*(a(2*i - 1, j, k) + j)) error stop 1
  end do
  if (any(w /= conjg(transpose(z)))) error stop 2

  ! The directive says less than the loop reads, and one read is conditional.
  x = [(i*i, i=-5, n + 5)]
  !$acc parallel loop
  do i = 1, n
    !$acc cache(x(i:i + 1))
    y(i) = x(i - 6) + x(i) + x(i + 5)
    if (i < 10) y(i) = y(i) + x(i + 200)
  end do
  if (any(y /= x(:n - 6) + x(1:n) + x(6:) + [x(201:209), (0, i=10, n)])) error stop 3

  y = 0
  !$acc kernels
  block
    integer :: low, high, work(3), found
    work = 0
    do step = 1, 9
      call halves(step, low, high)
      call bump(work)
      if (work(2) > 3) exit
      found = 0
      !$acc loop reduction(+:found)
      do i = 1, n
        y(i) = y(i) + low + 10*high + work(1)
        found = found + 1
      end do
      total = found*step
    end do
  end block
  !$acc end kernels
  if (any(y /= 48) .or. total /= 3*n) error stop 4

  samples = [(sample(i, i + 0.5), i=1, 3)]
  !$acc parallel loop
  do i = 1, 3
    copies(i) = samples(4 - i)
  end do
  if (any(copies%count /= [3, 2, 1]) .or. any(copies(1)%values /= 3.5)) error stop 5
end program
