! Parallel loops inside sequential code, all in one `kernels` construct.
program sweeps
  implicit none
  integer, parameter :: n = 700, m = 4
  integer :: on_host(n, m), on_device(n, m), steps(2)
  call solve(on_host, steps(1), .false.)
  call solve(on_device, steps(2), .true.)
  if (any(on_host /= on_device) .or. steps(1) /= steps(2)) error stop
  print '(i0)', steps(2)
contains
  subroutine solve(u, steps, is_offloaded)
    integer, intent(out) :: u(n, m), steps
    logical, intent(in) :: is_offloaded
    integer :: i, k, step, largest
    u = reshape([(mod(37*i, 101), i=1, n*m)], [n, m])
    steps = 0
    !$acc kernels if(is_offloaded) async
    do step = 1, 50
      steps = steps + 1
      do k = 2, m
        do i = 1, n
          u(i, k) = (u(i, k) + u(n + 1 - i, k - 1))/3
        end do
      end do
      if (mod(step, 2) == 0) u(2:, 1) = u(:n - 1, 1)/4
      do k = 2, 5
        u(k, 1) = u(k - 1, 1)/2
      end do
      u(1, 1) = 0
      largest = 0
      do i = 1, n
        largest = max(largest, u(i, m))
      end do
      if (largest < 8) exit
    end do
    !$acc end kernels
    !$acc wait
  end subroutine
end program
