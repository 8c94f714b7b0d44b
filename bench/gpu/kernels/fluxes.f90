! Short time steps of a finite-volume scheme, in `simd` target loops with private arrays.
include 'benchmark.inc'

program fluxes
  use benchmark
  implicit none
  integer, parameter :: fields = 3
  real(dp), allocatable :: state(:, :, :), flux(:, :, :)
  integer :: nx, nz, step
  nx = sized(250, 800)
  nz = sized(16, 400)
  allocate (state(-1:nx + 2, nz, fields), flux(nx + 1, nz, fields))
  call fill(state, size(state), 1)
  state = state + 1
  !$omp target data map(tofrom: state) map(alloc: flux)
  do while (repeating())
    do step = 1, sized(2, 50)
      call advance(state, flux, 1e-4_dp)
    end do
  end do
  !$omp end target data
  call report(checksum(state, size(state)))
contains
  subroutine advance(state, flux, dt)
    real(dp), intent(inout) :: state(-1:nx + 2, nz, fields)
    real(dp), intent(out) :: flux(nx + 1, nz, fields)
    real(dp), intent(in) :: dt
    real(dp) :: points(4), face(fields), speed
    integer :: i, k, f, s
    !$omp target teams distribute parallel do simd collapse(2) private(points, face, speed)
    do k = 1, nz
      do i = 1, nx + 1
        do f = 1, fields
          do s = 1, 4
            points(s) = state(i - 3 + s, k, f)
          end do
          face(f) = 0.5625_dp*(points(2) + points(3)) - 0.0625_dp*(points(1) + points(4))
        end do
        speed = face(2)/face(1)
        flux(i, k, 1) = face(2)
        flux(i, k, 2) = face(2)*speed + face(3)*sqrt(face(3))
        flux(i, k, 3) = face(3)*speed
      end do
    end do
    !$omp target teams distribute parallel do simd collapse(3)
    do f = 1, fields
      do k = 1, nz
        do i = 1, nx
          state(i, k, f) = state(i, k, f) - dt*(flux(i + 1, k, f) - flux(i, k, f))
        end do
      end do
    end do
  end subroutine
end program
