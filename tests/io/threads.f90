! FLAGS: -fopenmp
! ENV: OMP_NUM_THREADS=4
! Records from different threads stay whole, and units and internal files are independent.
program threads
  implicit none
  integer, parameter :: n = 2000
  integer :: i, a, b, unit, seen(n)
  character(20) :: text
  open (7, status='scratch')
  !$omp parallel do private(text, a, unit) schedule(dynamic, 5)
  do i = 1, n
    write (text, '(i0)') i
    read (text, *) a
    write (7, '(i6, i6)') a, -i
    if (mod(i, 20) /= 0) cycle
    open (newunit=unit, status='scratch')
    write (unit, *) i
    rewind (unit)
    read (unit, *) a
    close (unit)
    if (a /= i) error stop 1
  end do
  rewind 7
  seen = 0
  do i = 1, n
    read (7, *) a, b
    if (a /= -b) error stop 2
    seen(a) = seen(a) + 1
  end do
  if (any(seen /= 1)) error stop 3
end program
