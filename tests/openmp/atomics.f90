! BUILD: -O{0,2} -fopenmp
program atomics
  implicit none
  integer, parameter :: n = 2000
  integer :: total, tickets(n), ticket, bits, top, flip, i, old, wins
  integer(2) :: short
  integer(16) :: long
  real :: single
  real(8) :: double, histogram(4), least
  real(16) :: quad
  complex(8) :: z
  logical :: odd, swapped

  total = 0; ticket = 0; bits = 0; top = 0; flip = 3; short = 0; long = 0; tickets = 0
  single = 0; double = 1; histogram = 0; quad = 0; z = 0; odd = .false.; least = 1e9
  !$omp parallel do num_threads(4) private(old)
  do i = 1, n
    !$omp atomic
    total = total + 2
    !$omp atomic update seq_cst
    bits = ior(bits, ishft(1, mod(i, 8)))
    !$omp atomic
    top = max(i, top, 5)
    !$omp atomic
    flip = 10 - flip
    !$omp atomic
    short = short + 1
    !$omp atomic
    long = long + 2_16**70
    !$omp atomic
    single = single + 0.5d0
    !$omp atomic
    double = -1*double
    !$omp atomic
    histogram(mod(i, 4) + 1) = histogram(mod(i, 4) + 1) + 1
    !$omp atomic
    quad = quad + 1
    !$omp atomic
    z = z + (1, -1)
    !$omp atomic
    odd = odd .neqv. i > 1
    !$omp atomic capture
    ticket = ticket + 1
    old = ticket
    !$omp end atomic
    tickets(old) = tickets(old) + 1
    !$omp atomic compare
    if (least > i) least = i
  end do
  if (total /= 2*n .or. bits /= 255 .or. top /= n .or. flip /= 3 .or. short /= n) error stop 1
  if (long /= n*2_16**70 .or. single /= n/2 .or. double /= 1 .or. quad /= n) error stop 2
  if (any(histogram /= n/4) .or. z /= cmplx(n, -n) .or. .not. odd .or. least /= 1) error stop 3
  if (any(tickets /= 1)) error stop 4

  wins = 0
  !$omp parallel num_threads(4) private(swapped) reduction(+: wins)
  !$omp atomic compare capture
  swapped = ticket == n
  if (swapped) ticket = -1
  !$omp end atomic
  if (swapped) wins = wins + 1
  !$omp end parallel
  if (wins /= 1 .or. ticket /= -1) error stop 5

  !$omp atomic capture
  old = ticket
  ticket = 7
  !$omp end atomic
  if (old /= -1 .or. ticket /= 7) error stop 6
  !$omp atomic compare capture acq_rel fail(relaxed)
  if (ticket == 8) then
    ticket = 0
  else
    old = ticket
  end if
  !$omp end atomic
  if (old /= 7 .or. ticket /= 7) error stop 7
  !$omp atomic write release
  ticket = 2.9
  !$omp atomic read acquire
  double = ticket
  if (double /= 2) error stop 8
end program
