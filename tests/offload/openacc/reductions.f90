! FLAGS: -fopenacc
! ENV: OMP_NUM_THREADS={1,2,5} PYFLANG_DEVICE={cpu,sim}
program reductions
  implicit none
  type :: pair
    integer :: count
    real(8) :: totals(2)
  end type
  integer, parameter :: n = 100
  integer :: i, j, k, total, product, most, least, all_bits, any_bits, odd_bits
  integer :: bins(0:4), rows(n)
  logical :: every, some, even, odd
  complex(8) :: z
  real :: highest
  type(pair) :: p

  total = 5; product = 3; most = -1000; least = 1000; highest = -huge(highest)
  all_bits = -1; any_bits = 0; odd_bits = 0; z = 0
  every = .true.; some = .false.; even = .true.; odd = .false.
  !$acc parallel loop reduction(+:total, z) reduction(*:product) reduction(max:most, highest) &
  !$acc reduction(min:least) reduction(iand:all_bits) reduction(ior:any_bits) &
  !$acc reduction(ieor:odd_bits) reduction(.and.:every) reduction(.or.:some) &
  !$acc reduction(.eqv.:even) reduction(.neqv.:odd)
  do i = 1, n
    total = total + i
    z = z + cmplx(1, i, 8)
    if (mod(i, 25) == 0) product = product*2
    most = max(most, -i)
    highest = max(highest, -real(i))
    least = min(least, i + 3)
    all_bits = iand(all_bits, ior(i, 256))
    any_bits = ior(any_bits, i)
    odd_bits = ieor(odd_bits, i)
    every = every .and. i /= 70
    some = some .or. i == 70
    even = even .eqv. i > 3
    odd = odd .neqv. i <= 3
  end do
  if (total /= 5055 .or. z /= (100, 5050) .or. product /= 48) error stop 'arithmetic'
  if (most /= -1 .or. highest /= -1 .or. least /= 4) error stop 'extremes'
  if (all_bits /= 256 .or. any_bits /= 127 .or. odd_bits /= 100) error stop 'bits'
  if (every .or. .not. some .or. even .or. .not. odd) error stop 'logical'

  total = 0
  !$acc parallel
  !$acc loop gang reduction(+:total)
  do k = 1, 7
    !$acc loop worker reduction(+:total)
    do j = 1, 5
      !$acc loop vector
      do i = 1, 3
        call add(total, i)
      end do
    end do
  end do
  !$acc end parallel
  if (total /= 210) error stop 'across levels'

  !$acc parallel loop gang
  do j = 1, n
    total = j
    !$acc loop vector reduction(+:total)
    do i = 1, j
      total = total + 1
    end do
    rows(j) = total
  end do
  if (any(rows /= [(2*i, i=1, n)]) .or. total /= 210) error stop 'within a gang'

  bins = 1
  p = pair(1, [2, 3])
  !$acc parallel loop reduction(+:bins, p)
  do i = 1, n
    bins(mod(i, 5)) = bins(mod(i, 5)) + 1
    p%count = p%count + 1
    p%totals = p%totals + [1, i]
  end do
  if (any(bins /= 21) .or. p%count /= 101 .or. any(p%totals /= [102, 5053])) error stop 'aggregate'

  k = 2
  !$acc parallel loop reduction(max:bins(1:k))
  do i = 1, n
    bins(1 + mod(i, 2)) = max(bins(1 + mod(i, 2)), i)
  end do
  if (any(bins /= [21, 100, 99, 21, 21])) error stop 'section'

  total = 0
  !$acc data copy(total)
  do k = 1, 3
    !$acc parallel loop reduction(+:total) async
    do i = 1, n
      total = total + 1
    end do
  end do
  !$acc wait
  !$acc end data
  if (total /= 300) error stop 'present result'
contains
  subroutine add(to, value)
    !$acc routine seq
    integer, intent(inout) :: to
    integer, value :: value
    to = to + value
  end subroutine
end program
