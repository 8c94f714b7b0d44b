! Constructs in which a kernel's threads see each other's data, written there or in a routine.
! FLAGS: -fopenmp
! ENV: PYFLANG_DEVICE=sim
module orphans
contains
  subroutine spread(value, every_other, list, text)
    integer :: value, every_other(:)
    integer, allocatable :: list(:)
    character(*) :: text
    !$omp single
    value = 42
    every_other = [7, 8]
    list = [1, 2, 3]
    text = 'sent'
    !$omp end single copyprivate(value, every_other, list, text)
  end subroutine
  subroutine running_sums(sums, total)
    integer :: sums(50), total, i
    !$omp do reduction(inscan, +: total)
    do i = 1, 50
      total = total + i
      !$omp scan inclusive(total)
      sums(i) = total
    end do
  end subroutine
end module

program between_threads
  use omp_lib
  use orphans
  implicit none
  integer :: seen(0:3), value, own(3), i, j, last, total, sums(50), more(50), grid(0:9, 0:9), count
  integer, allocatable :: list(:)
  character(4) :: text
  seen = 0
  total = 0
  !$omp target parallel num_threads(4) private(value, own, list, text) map(total, count)
  own = 1
  call spread(value, own(::2), list, text)
  if (text == 'sent') seen(omp_get_thread_num()) = value + sum(own) + sum(list)
  !$omp single
  value = 100
  count = omp_get_num_threads()
  !$omp end single copyprivate(value)
  seen(omp_get_thread_num()) = seen(omp_get_thread_num()) + value
  call running_sums(sums, total)
  !$omp cancel parallel if(.false.)
  !$omp end target parallel
  if (count < 2 .or. any(seen(:count - 1) /= 164)) error stop 'copyprivate'
  if (any(sums /= [(i*(i + 1)/2, i=1, 50)])) error stop 'scan in a routine'

  grid = 1
  total = 0
  !$omp target map(last, total)
  !$omp parallel do lastprivate(conditional: last)
  do i = 1, 300
    if (mod(i, 77) == 0) last = i
  end do
  !$omp parallel do reduction(inscan, +: total)
  do i = 1, 50
    total = total + i
    !$omp scan inclusive(total)
    more(i) = total
  end do
  !$omp parallel do ordered(2)
  do j = 1, 9
    do i = 1, 9
      !$omp ordered doacross(sink: j - 1, i) doacross(sink: j, i - 1)
      grid(i, j) = grid(i - 1, j) + grid(i, j - 1)
      !$omp ordered doacross(source:)
    end do
  end do
  !$omp end target
  if (last /= 231) error stop 'conditional lastprivate'
  if (any(more /= sums)) error stop 'scan'
  if (grid(9, 9) /= 48620) error stop 'doacross'
end program
