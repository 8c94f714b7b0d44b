! The numbers are those of cuRAND's own curand_kernel.h, for the same seeds, sequences and offsets.
! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE={cpu,sim}
program numbers
  use openacc_curand
  implicit none
  integer(8), parameter :: far(4) = [0_8, 1_8, 1000003_8, 2_8**40]
  type(curandStateXORWOW) :: state
  integer :: bits(4), i
  real :: singles(3, 4)
  real(8) :: doubles(3, 4)
  !$acc parallel loop private(state)
  do i = 1, 4
    call curand_init(7 - 1234567890123_8*(i - 1), far(i), far(5 - i), state)
    bits(i) = curand(state)
    singles(1, i) = curand_uniform(state)
    doubles(1, i) = curand_uniform_double(state)
    singles(2, i) = curand_normal(state)
    singles(3, i) = curand_log_normal(state, 1.0, 0.5)
    call skipahead(5, state)
    call skipahead_sequence(3, state)
    doubles(2, i) = curand_normal_double(state)
    doubles(3, i) = curand_log_normal_double(state, 1d0, 0.5d0)
  end do
  if (any(bits /= [-307382534, 2045593472, 804059717, -1976863232])) error stop 1
  if (any(abs(singles(1, :) - [0.3346114, 0.3256189, 0.7043175, 0.8227843]) > 2e-7)) error stop 2
  if (any(abs(singles(2:, 2) - [-1.2504, 2.1421]) > 1e-4)) error stop 3
  if (abs(doubles(1, 3) - 0.10415353421207d0) > 1d-14) error stop 4
  if (any(abs(doubles(2:, 4) - [-0.6860260132d0, 7.9824407401d0]) > 1d-10)) error stop 5
end
