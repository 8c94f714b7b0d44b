! Transformational intrinsics and masked assignment, on shapes that only run time knows.
include 'timing.inc'

module arrays
  use timing
  implicit none
contains
  function matrix(rows, columns) result(a)
    integer, intent(in) :: rows, columns
    real(dp), allocatable :: a(:, :)
    integer(int64) :: state
    integer :: i, j
    state = 12345
    allocate (a(rows + command_argument_count()/9, columns + command_argument_count()/9))
    do j = 1, columns
      do i = 1, rows
        a(i, j) = next_random(state)
      end do
    end do
  end function

  real(dp) function products(n, steps, how)
    integer, intent(in) :: n, steps, how
    real(dp), allocatable :: a(:, :), b(:, :), c(:, :), x(:), y(:)
    integer :: step
    a = matrix(n, n)
    b = a
    c = a
    x = a(:, 1)
    y = x
    products = 0
    do step = 1, steps
      a(1, 1) = 1.0_dp/step
      select case (how)
      case (1)
        c = matmul(a, b)
      case (2)
        c = matmul(transpose(a), matmul(b, a))
      case (3)
        y = matmul(a, x)
      case (4)
        y = matmul(transpose(a), x)
      case (5)
        c = c*0.5_dp + matmul(a, transpose(b))
      end select
      products = products + c(1, 2) + y(1)
    end do
  end function

  real(dp) function matmul_3()
    matmul_3 = products(3, 1000000, 1)
  end function

  real(dp) function matmul_6()
    matmul_6 = products(6, 150000, 2)
  end function

  real(dp) function matmul_10()
    matmul_10 = products(10, 100000, 5)
  end function

  real(dp) function matmul_24()
    matmul_24 = products(24, 10000, 1)
  end function

  real(dp) function matmul_70()
    matmul_70 = products(70, 400, 2)
  end function

  real(dp) function matvec_4()
    matvec_4 = products(4, 2000000, 3)
  end function

  real(dp) function matvec_30()
    matvec_30 = products(30, 150000, 3)
  end function

  real(dp) function matvec_400()
    matvec_400 = products(400, 1000, 3)
  end function

  real(dp) function vecmat_30()
    vecmat_30 = products(30, 100000, 4)
  end function

  real(dp) function stiffness()
    real(dp) :: b(6, 24), d(6, 6), k(24, 24)
    integer :: step
    b = matrix(6, 24)
    d = matrix(6, 6)
    k = 0
    do step = 1, 30000
      b(1, 1) = 1.0_dp/step
      k = k + matmul(transpose(b), matmul(d, b))*0.125_dp
    end do
    stiffness = sum(k)
  end function

  real(dp) function packing()
    real(dp), allocatable :: a(:, :), kept(:)
    integer :: step
    a = matrix(100, 100)
    packing = 0
    do step = 1, 400
      kept = pack(a, a > step/400.0_dp)
      a = unpack(kept(size(kept):1:-1), a > step/400.0_dp, a)
      packing = packing + sum(kept)
    end do
  end function

  real(dp) function spreading()
    real(dp), allocatable :: a(:, :), x(:)
    integer :: step, n
    a = matrix(100, 100)
    n = size(a, 1)
    do step = 1, 1500
      x = sum(a, 2)/n
      a = a - 0.01_dp*spread(x, 2, n)*spread(maxval(a, 1), 1, n)
    end do
    spreading = sum(a)
  end function

  real(dp) function reshaping()
    real(dp), allocatable :: a(:, :), flat(:)
    integer :: step, n
    a = matrix(60, 60)
    n = size(a, 1)
    do step = 1, 5000
      flat = reshape(a, [n*n])
      flat(1 + mod(step, 3600)) = step
      a = transpose(reshape(flat, shape(a)))
    end do
    reshaping = sum(a(:, 3))
  end function

  real(dp) function searching()
    integer, allocatable :: keys(:)
    integer :: i
    keys = [(mod(i*7919, 4001), i = 1, 4000 + command_argument_count()/9)]
    searching = 0
    do i = 1, 20000
      searching = searching + findloc(keys, mod(i, 4001), 1)
      if (any(keys(:200) == i)) searching = searching + 1
    end do
  end function

  real(dp) function neighbours()
    real(dp), allocatable :: points(:, :), distance(:)
    integer :: i, j
    points = matrix(3, 1500)
    allocate (distance(1500))
    neighbours = 0
    do i = 1, 1500
      do j = 1, 1500
        distance(j) = norm2(points(:, i) - points(:, j))
      end do
      neighbours = neighbours + minloc(distance, 1, mask=distance > 0)
    end do
  end function

  real(dp) function short_sums()
    real(dp), allocatable :: points(:, :)
    integer :: i, j, best
    real(dp) :: least, d
    points = matrix(4, 2500)
    short_sums = 0
    do i = 1, 2500
      least = huge(d)
      do j = 1, i - 1
        d = sum((points(:, i) - points(:, j))**2) + maxval(abs(points(:, j)))
        if (d < least) then
          least = d
          best = j
        end if
      end do
      if (i > 1) short_sums = short_sums + best
    end do
  end function

  real(dp) function masks()
    real(dp), allocatable :: a(:, :), b(:, :)
    logical, allocatable :: wet(:, :)
    integer :: step
    a = matrix(100, 100)
    b = a
    masks = 0
    do step = 1, 1000
      wet = a > 0.5_dp .and. b < 0.9_dp
      where (wet)
        b = sqrt(a)
        a = a - 0.4_dp
      elsewhere
        b = b/2
        a = a + 0.01_dp
      end where
      masks = masks + sum(a, mask=wet) + maxval(count(wet, 1))
    end do
  end function

  real(dp) function foralls()
    real(dp), allocatable :: a(:, :)
    integer :: i, j, n, step
    a = matrix(100, 100)
    n = size(a, 1)
    do step = 1, 1500
      forall (i=2:n - 1, j=2:n - 1) a(i, j) = (a(i - 1, j) + a(i + 1, j) + a(i, j + 1))/3
      forall (i=1:n, j=1:n, i > j) a(i, j) = a(j, i)
    end do
    foralls = sum(a)
  end function

  real(dp) function shifting()
    real(dp), allocatable :: a(:, :), history(:)
    integer :: step
    a = matrix(100, 100)
    history = a(:, 1)
    do step = 1, 3000
      a(2:99, 2:99) = 0.25_dp*(a(:98, 2:99) + a(3:, 2:99) + a(2:99, :98) + a(2:99, 3:))
      history = [history(2:), a(50, 50)]
    end do
    shifting = sum(history)
  end function

  real(dp) function constructors()
    real(dp), allocatable :: x(:)
    integer :: i, n, step
    n = 500 + command_argument_count()/9
    constructors = 0
    do step = 1, 30000
      x = step + 0.5_dp*[(i, i = 1, n)]
      constructors = constructors + sum([(x(i)*x(n + 1 - i), i = 1, n)])
    end do
  end function

  real(dp) function gathering()
    real(dp), allocatable :: a(:, :), nodes(:), local(:)
    integer, allocatable :: cells(:, :)
    integer :: cell, step
    a = matrix(4, 1000)
    cells = 1 + int(250*a) + spread([0, 250, 500, 750], 2, 1000)
    nodes = a(1, :)
    do step = 1, 1500
      do cell = 1, size(cells, 2)
        local = nodes(cells(:, cell))
        nodes(cells(:, cell)) = nodes(cells(:, cell)) + 1e-4_dp*(sum(local)/4 - local)
      end do
    end do
    gathering = sum(nodes**2)
  end function

  real(dp) function transferring()
    integer(1), allocatable :: bytes(:)
    real(dp), allocatable :: a(:, :)
    integer :: step
    a = matrix(100, 2)
    do step = 1, 300000
      bytes = transfer(a(:, 1), bytes)
      a(:, 2) = transfer(bytes, a)
      a(1 + mod(step, 100), 1) = iand(transfer(a(3, 2), 1_int64), 255_int64)
    end do
    transferring = sum(a)
  end function

  real(dp) function commutators()
    complex(dp), allocatable :: h(:, :), rho(:, :)
    integer :: step
    h = cmplx(matrix(4, 4), transpose(matrix(4, 4)), dp)
    rho = conjg(h)
    do step = 1, 150000
      rho = rho - (0, 1e-5_dp)*(matmul(h, rho) - matmul(rho, h))
    end do
    commutators = sum(abs(rho))
  end function

  real(dp) function locating()
    real(dp), allocatable :: a(:, :)
    integer :: step, place(2)
    a = matrix(40, 1600)
    locating = 0
    do step = 1, 150
      place = maxloc(a)
      a(place(1), place(2)) = 0
      locating = locating + sum(minloc(a, 1)) + sum(maxloc(a, 2))
    end do
  end function

  subroutine kick(x, rate)
    real(dp), intent(inout) :: x(:, :)
    real(dp), intent(in) :: rate(:, :)
    x = x + 0.01_dp*rate
  end subroutine

  real(dp) function short_columns()
    real(dp), allocatable :: x(:, :), v(:, :)
    integer :: step
    x = matrix(3, 1000)
    v = x
    do step = 1, 5000
      call kick(v, -x)
      call kick(x, v)
    end do
    short_columns = sum(x)
  end function
end module

program main
  use arrays
  implicit none
  call measure('matmul_3', matmul_3)
  call measure('matmul_6', matmul_6)
  call measure('matmul_10', matmul_10)
  call measure('matmul_24', matmul_24)
  call measure('matmul_70', matmul_70)
  call measure('matvec_4', matvec_4)
  call measure('matvec_30', matvec_30)
  call measure('matvec_400', matvec_400)
  call measure('vecmat_30', vecmat_30)
  call measure('stiffness', stiffness)
  call measure('packing', packing)
  call measure('spreading', spreading)
  call measure('reshaping', reshaping)
  call measure('searching', searching)
  call measure('neighbours', neighbours)
  call measure('short_sums', short_sums)
  call measure('masks', masks)
  call measure('foralls', foralls)
  call measure('shifting', shifting)
  call measure('constructors', constructors)
  call measure('gathering', gathering)
  call measure('transferring', transferring)
  call measure('commutators', commutators)
  call measure('locating', locating)
  call measure('short_columns', short_columns)
end program
