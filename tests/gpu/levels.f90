! Sequential code between parallel loops, and loops of awkward shapes.
! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE=sim
program levels
  implicit none
  call between_loops(70, 9)
  call shapes(5, 33)
  call shapes(0, 4)
  call private_arrays(150, 11)
  call gang_grid()
  call atomics(1000)
contains
  subroutine between_loops(n, m)
    integer, intent(in) :: n, m
    integer :: a(n, m), passes(m), expected(n, m), i, j, pass, largest
    a = reshape([(mod(7*i, 23), i=1, n*m)], [n, m])
    expected = a
    passes = 0
    !$acc parallel loop gang vector_length(48) private(largest, pass)
    do j = 1, m
      if (j == 4) cycle
      do pass = 1, 100
        largest = 0
        !$acc loop vector reduction(max:largest)
        do i = 1, n
          largest = max(largest, a(i, j))
        end do
        if (largest <= j) exit
        passes(j) = passes(j) + 1
        !$acc loop vector
        do i = 1, n
          a(i, j) = a(i, j)/2 + 0*largest
        end do
      end do
    end do
    do j = 1, m
      pass = 0
      do while (j /= 4 .and. maxval(expected(:, j)) > j)
        expected(:, j) = expected(:, j)/2
        pass = pass + 1
      end do
      if (pass /= passes(j)) error stop 'once for each gang'
    end do
    if (any(a /= expected)) error stop 'between loops'

    ! The value is read before the inner loop changes it, so the loops must stay apart.
    a = reshape([(i, i=1, n*m)], [n, m])
    expected = a - spread(a(1, :), 1, n)
    !$acc parallel loop private(largest)
    do j = 1, m
      largest = a(1, j)
      !$acc loop
      do i = 1, n
        a(i, j) = a(i, j) - largest
      end do
    end do
    if (any(a /= expected)) error stop 'read before the inner loop'
  end subroutine

  subroutine shapes(n, m)
    integer, intent(in) :: n, m
    integer :: visits(-9:9, n, m), expected(-9:9, n, m), i, j, k, total
    integer(1) :: small
    integer(8) :: wide
    expected = 0
    expected(9:-9:-4, :, 2::3) = 1
    visits = 0
    !$acc parallel loop collapse(3) num_gangs(2) vector_length(32)
    do wide = 2, m, 3
      do j = n, 1, -1
        do small = 9, -9, -4
          visits(small, j, wide) = visits(small, j, wide) + 1
        end do
      end do
    end do
    total = 0
    !$acc parallel loop gang reduction(+:total)
    do k = 2, m, 3
      !$acc loop worker reduction(+:total)
      do j = 1, n
        !$acc loop vector reduction(+:total)
        do i = 9, -9, -4
          visits(i, j, k) = visits(i, j, k) + 1
          total = total + 1
        end do
      end do
    end do
    if (any(visits /= 2*expected) .or. total /= sum(expected)) error stop 'shapes'
    total = 0
    !$acc parallel loop gang reduction(+:total)
    do k = 1, m
      total = total + 1000
      !$acc loop vector reduction(+:total)
      do i = 1, n
        total = total + 1
      end do
    end do
    !$acc parallel loop gang reduction(+:total)
    do k = 1, m
      !$acc loop worker reduction(+:total)
      do i = 1, k
        total = total + 1
      end do
    end do
    if (total /= m*(1000 + n) + m*(m + 1)/2) error stop 'imperfect nests'
  end subroutine

  subroutine private_arrays(n, m)
    integer, intent(in) :: n, m
    integer :: work(n), fixed(3000), few(4), start(n), a(n, m), b(n), sizes(m), i, j
    start = [(i, i=1, n)]
    sizes = [(j, j=1, m)]
    !$acc parallel loop gang private(work, fixed, few) firstprivate(start)
    do j = 1, m
      few = j
      !$acc loop vector
      do i = 1, n
        work(i) = start(i)*j
        fixed(20*i) = few(mod(i, 4) + 1)
      end do
      block
        integer :: unforeseen(sizes(j))
        !$acc loop vector
        do i = 1, sizes(j)
          unforeseen(i) = 1
        end do
        few(1) = sum(unforeseen)
      end block
      !$acc loop vector
      do i = 1, n
        a(i, j) = work(n + 1 - i) + fixed(20*(n + 1 - i)) + few(1)
      end do
    end do
    if (any(a /= reshape([(((n + 3 - i)*j, i=1, n), j=1, m)], [n, m]))) error stop 'for gangs'
    !$acc parallel loop private(work, fixed)
    do i = 1, n
      work = i
      fixed(i:i + 1) = 1
      b(i) = sum(work) + fixed(i + 1)
    end do
    if (any(b /= n*start + 1)) error stop 'for threads'
  end subroutine

  subroutine gang_grid()
    integer :: a(5, 7, 40), gangs, i, j, k
    a = 0
    gangs = 0
    !$acc parallel num_gangs(3, 2) reduction(+:gangs)
    gangs = gangs + 1
    !$acc loop gang(dim:2)
    do i = 1, 5
      !$acc loop gang(dim:1)
      do j = 1, 7
        !$acc loop vector
        do k = 1, 40
          a(i, j, k) = a(i, j, k) + 1
        end do
      end do
    end do
    !$acc end parallel
    !$acc parallel loop gang(static:3) vector
    do k = 1, 40
      a(:, :, k) = a(:, :, k) + 1
    end do
    if (any(a /= 2) .or. gangs /= 6) error stop 'a grid of gangs'
  end subroutine

  subroutine atomics(n)
    integer, intent(in) :: n
    integer :: next, slot, taken(n), i
    integer(2) :: short(2)
    real :: largest
    real(8) :: total
    complex(8) :: z
    next = 0; taken = 0; short = 0; largest = 0; total = 0; z = 0
    !$acc parallel loop copy(next, largest, total, z) private(slot)
    do i = 1, n
      !$acc atomic capture
      next = next + 1
      slot = next
      !$acc end atomic
      taken(slot) = i
      !$acc atomic
      short(mod(i, 2) + 1) = short(mod(i, 2) + 1) + 1_2
      !$acc atomic
      largest = max(largest, real(i))
      !$acc atomic
      total = total + i
      !$acc atomic
      z = z + (1, 2)
    end do
    if (sum(taken) /= n*(n + 1)/2 .or. total /= sum(taken) .or. largest /= n) error stop 'atomic'
    if (any(short /= n/2) .or. z /= n*(1, 2)) error stop 'narrow and wide atomics'
  end subroutine
end program
