! Sequential code around vector loops, with gangs of every size: parts of a warp, warps and blocks.
! FLAGS: -fopenacc -fopenmp
! ENV: PYFLANG_DEVICE=sim
module routines
contains
  integer function widest(x, n, scale)
    !$acc routine vector
    integer, intent(in) :: n, scale
    integer, intent(inout) :: x(n)
    integer :: work(n), i
    widest = 0
    if (n == 3) return
    !$acc loop vector reduction(max:widest)
    do i = 1, n
      work(i) = x(i)*scale
      widest = max(widest, work(i))
    end do
    x(1) = widest
    !$acc loop vector
    do i = 2, n
      x(i) = work(n + 1 - i) + x(1)
    end do
  end function

  subroutine planes(x, sums, n, m)
    !$acc routine worker
    integer, intent(in) :: n, m, x(n, m)
    integer, intent(out) :: sums(m)
    integer :: i, j, s
    !$acc loop worker private(s)
    do j = 1, m
      s = j
      !$acc loop vector reduction(+:s)
      do i = 1, n
        s = s + x(i, j)
      end do
      sums(j) = s
    end do
  end subroutine
end module

program spmd
  use routines
  implicit none
  call check(3, 700)
  call check(13, 300)
  call check(70, 40)
  call check(300, 3)
  call check(0, 5)
contains
  subroutine check(n, m)
    integer, intent(in) :: n, m
    integer :: a(n, m), b(n, m), c(n, m), y(m), z(m), cube(n, 5, m), sums(5, m), work(n)
    integer :: i, j, k, s, total, passes
    a = reshape([(mod(7*i, 23), i=1, n*m)], [n, m])

    ! The main thread's results reach the lanes, and the lanes' stores reach the main thread.
    b = a
    y = 1
    total = 0
    !$acc parallel loop gang private(s) reduction(+:total)
    do j = 1, m
      s = y(j)
      !$acc loop vector reduction(+:s)
      do i = 1, n
        s = s + b(i, j)
      end do
      y(j) = s
      total = total + s
      if (mod(s, 3) == 0) cycle
      !$acc loop vector
      do i = 1, n
        b(i, j) = b(i, j) + s
      end do
      if (n > 0) y(j) = y(j) + b(n, j)
    end do
    z = 1 + sum(a, 1)
    if (total /= sum(z)) error stop 'a reduction over gangs'
    c = a + spread(merge(0, z, mod(z, 3) == 0), 1, n)
    if (n > 0) z = z + merge(0, c(n, :), mod(z, 3) == 0)
    if (any(b /= c) .or. any(y /= z)) error stop 'values between loops'

    ! Each gang goes round a different number of times.
    b = a
    !$acc parallel loop gang private(s, passes)
    do j = 1, m
      passes = 0
      do while (passes < mod(j, 4))
        passes = passes + 1
        s = 0
        !$acc loop vector reduction(max:s)
        do i = 1, n
          b(i, j) = b(i, j) + 1
          s = max(s, b(i, j))
        end do
        if (s > 23) exit
      end do
      y(j) = passes
    end do
    do j = 1, m
      z(j) = mod(j, 4)
      if (n > 0) z(j) = min(z(j), 24 - maxval(a(:, j)))
    end do
    if (any(y /= z) .or. any(b /= a + spread(z, 1, n))) error stop 'branches'

    ! The lanes share an array of the gang's.
    !$acc parallel loop gang private(work)
    do j = 1, m
      !$acc loop vector
      do i = 1, n
        work(i) = a(i, j)
      end do
      do i = 2, n
        work(i) = work(i) + work(i - 1)
      end do
      !$acc loop vector
      do i = 1, n
        b(i, j) = work(n + 1 - i)
      end do
    end do
    if (any(b /= reshape([((sum(a(:n + 1 - i, j)), i=1, n), j=1, m)], [n, m]))) error stop 'work'

    ! Workers, with code of the gang's on both sides of their loop.
    cube = spread(a, 2, 5)
    !$acc parallel loop gang private(total)
    do j = 1, m
      y(j) = j
      total = 0
      !$acc loop worker private(s) reduction(+:total)
      do k = 1, 5 + 0*n
        s = y(j)
        !$acc loop vector reduction(+:s)
        do i = 1, n
          s = s + k*cube(i, k, j)
        end do
        sums(k, j) = s
        total = total + s
      end do
      y(j) = total - sums(5, j)
    end do
    if (any(y /= [(4*j + 10*sum(a(:, j)), j=1, m)])) error stop 'workers'
    !$acc parallel loop gang
    do j = 1, m
      call planes(cube(:, :, j), sums(:, j), n, 5)
    end do
    if (any(sums /= spread(sum(a, 1), 1, 5) + spread([(k, k=1, 5)], 2, m))) error stop 'routine'

    if (n == 0) return
    b = a
    c = a
    !$acc parallel loop
    do j = 1, m
      y(j) = widest(b(:, j), n, j)
    end do
    z = [(widest(c(:, j), n, j), j=1, m)]
    if (any(y /= z) .or. any(b /= c)) error stop 'a vector function'

    !$omp target teams distribute private(s) map(from:b, y)
    do j = 1, m
      s = 0
      !$omp parallel
      !$omp do reduction(+:s)
      do i = 1, n
        s = s + a(i, j)
      end do
      !$omp do
      do i = 1, n
        b(i, j) = s
      end do
      !$omp end parallel
      y(j) = b(n, j)
    end do
    if (any(y /= sum(a, 1)) .or. any(b /= spread(y, 1, n))) error stop 'OpenMP'
  end subroutine
end program
