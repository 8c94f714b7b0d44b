! OpenMP loops as applications write them: module data, private work arrays, uneven work.
include 'timing.inc'

module threads
  use timing
  implicit none
  integer :: nx = 96, ny = 96, nz = 48
  real(dp) :: rate = 0.1_dp
  real(dp), allocatable :: now(:, :, :), next(:, :, :)
contains
  subroutine diffuse()
    integer :: i, j, k
    !$omp parallel do collapse(3)
    do k = 1, nz
      do j = 1, ny
        do i = 1, nx
          next(i, j, k) = (1 - 6*rate)*now(i, j, k) + rate*(now(i - 1, j, k) + now(i + 1, j, k) &
            + now(i, j - 1, k) + now(i, j + 1, k) + now(i, j, k - 1) + now(i, j, k + 1))
        end do
      end do
    end do
  end subroutine

  real(dp) function heat()
    real(dp), allocatable :: spare(:, :, :)
    integer :: step
    allocate (now(0:nx + 1, 0:ny + 1, 0:nz + 1), next(0:nx + 1, 0:ny + 1, 0:nz + 1), source=0.0_dp)
    now(nx/2, :, :) = 1
    do step = 1, 400
      call diffuse()
      call move_alloc(now, spare)
      call move_alloc(next, now)
      call move_alloc(spare, next)
    end do
    heat = sum(now**2)
    deallocate (now, next)
  end function

  subroutine reconstruct(flux, state)
    real(dp), intent(out) :: flux(:, :, :)
    real(dp), intent(in) :: state(-1:, :, :)
    real(dp) :: points(4), face(3)
    integer :: i, j, v, s
    !$omp parallel do collapse(2) private(points, face, v, s)
    do j = 1, size(flux, 2)
      do i = 1, size(flux, 1)
        do v = 1, 3
          do s = 1, 4
            points(s) = state(i - 3 + s, j, v)
          end do
          face(v) = (7*(points(2) + points(3)) - points(1) - points(4))/12
        end do
        flux(i, j, 1) = face(2)
        flux(i, j, 2) = face(2)**2/face(1) + face(3)**1.4_dp
        flux(i, j, 3) = face(2)*face(3)/face(1)
      end do
    end do
  end subroutine

  real(dp) function fluxes()
    real(dp), allocatable :: state(:, :, :), flux(:, :, :)
    integer :: step
    allocate (state(-1:202, 100, 3), flux(201, 100, 3))
    state = 2
    fluxes = 0
    do step = 1, 600
      state(100, :, :) = 2 + step*1e-3_dp
      call reconstruct(flux, state)
      fluxes = fluxes + flux(100, 50, 2)
    end do
  end function

  real(dp) function gradients()
    integer, parameter :: n = 20000
    real(dp), allocatable :: x(:), r(:), p(:), q(:)
    real(dp) :: rho, previous, pq
    integer :: i, step
    allocate (x(n), r(n), p(0:n + 1), q(n), source=0.0_dp)
    r = [(mod(i, 11), i = 1, n)]
    p(1:n) = r
    rho = sum(r**2)
    do step = 1, 3000
      previous = rho
      pq = 0
      rho = 0
      !$omp parallel
      !$omp do reduction(+:pq)
      do i = 1, n
        q(i) = 2.0001_dp*p(i) - p(i - 1) - p(i + 1)
        pq = pq + p(i)*q(i)
      end do
      !$omp do reduction(+:rho)
      do i = 1, n
        x(i) = x(i) + previous/pq*p(i)
        r(i) = r(i) - previous/pq*q(i)
        rho = rho + r(i)**2
      end do
      !$omp do
      do i = 1, n
        p(i) = r(i) + rho/previous*p(i)
      end do
      !$omp end parallel
    end do
    gradients = sum(x)
  end function

  real(dp) function histogram()
    integer, allocatable :: sample(:)
    integer :: bins(0:255), i, step
    sample = [(mod(i*31 + i/7, 256), i = 1, 1000000)]
    bins = 0
    do step = 1, 200
      !$omp parallel do reduction(+:bins)
      do i = 1, size(sample)
        bins(sample(i)) = bins(sample(i)) + 1
      end do
    end do
    histogram = sum(real(bins, dp)**2)
  end function

  real(dp) function primes()
    integer :: n, divisor, found
    found = 0
    !$omp parallel do schedule(dynamic, 64) reduction(+:found)
    candidates: do n = 3, 2000000, 2
      do divisor = 3, int(sqrt(real(n, dp))), 2
        if (mod(n, divisor) == 0) cycle candidates
      end do
      found = found + 1
    end do candidates
    primes = found
  end function
end module

program main
  use threads
  implicit none
  call measure('heat', heat)
  call measure('fluxes', fluxes)
  call measure('gradients', gradients)
  call measure('histogram', histogram)
  call measure('primes', primes)
end program
