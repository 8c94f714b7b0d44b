! What the rules decide without a clause, and the details of copies that the matrix leaves out.
! BUILD: -O{0,2} -fopenmp={libgomp,libomp}
! ENV: OMP_NUM_THREADS=3 OMP_STACKSIZE=1M
module counted
  implicit none
  integer :: alive = 0
  type :: handle
    logical :: is_open = .false.
  contains
    procedure, private :: share
    generic :: assignment(=) => share
    final :: close
  end type
  type :: interval
    real :: low = huge(0.0), high = -huge(0.0)
  end type
  !$omp declare reduction(hull: interval: &
  !$omp   omp_out = interval(min(omp_out%low, omp_in%low), max(omp_out%high, omp_in%high)))
contains
  subroutine share(to, from)
    class(handle), intent(inout) :: to
    type(handle), intent(in) :: from
    if (to%is_open .or. .not. from%is_open) return
    to%is_open = .true.
    !$omp atomic
    alive = alive + 1
  end subroutine
  subroutine close(it)
    type(handle), intent(inout) :: it
    if (.not. it%is_open) return
    !$omp atomic
    alive = alive - 1
  end subroutine
end module

program data_sharing
  use omp_lib
  use counted, only: handle, interval, alive
  implicit none
  integer, parameter :: n = 10
  integer :: a(n), i, j, seed, product, bits, top
  real :: least
  logical :: all_true, parity
  complex :: z
  type(handle) :: file
  type(interval) :: span
  character(8) :: word
  common /state/ seed
  !$omp threadprivate(/state/)
  !$omp declare reduction(longest: character(*): omp_out = merge(omp_in, omp_out, &
  !$omp   len_trim(omp_in) > len_trim(omp_out))) initializer(omp_priv = omp_orig)

  ! Only a callee reads the common block.
  seed = 11
  !$omp parallel copyin(/state/)
  call expect_seed(11)
  seed = omp_get_thread_num()
  !$omp end parallel
  !$omp parallel
  call expect_seed(omp_get_thread_num())
  !$omp end parallel

  call asks_little(a)
  if (any(a /= 55)) error stop 1
  call needs_much_room()

  j = 5
  !$omp parallel do default(private) shared(a)
  do i = 1, size(a)
    j = i
    a(i) = j
  end do
  !$omp parallel default(firstprivate)
  if (j /= 5) error stop 2
  j = 0
  !$omp end parallel
  if (j /= 5) error stop 3

  ! A task copies what its thread has to itself, at the moment it is made.
  !$omp parallel
  block
    integer :: mine
    mine = omp_get_thread_num() + 1
    !$omp task
    a(mine) = -mine
    mine = 0
    !$omp end task
    !$omp taskwait
    if (mine == 0) error stop 4
  end block
  !$omp end parallel
  if (any(a(:4) /= [-1, -2, -3, 4])) error stop 5

  file%is_open = .true.
  !$omp parallel firstprivate(file)
  !$omp barrier
  if (alive /= 3) error stop 6
  !$omp barrier
  !$omp end parallel
  if (alive /= 0) error stop 7

  product = 2; bits = -1; top = -huge(0); least = 5; all_true = .true.; parity = .false.
  z = 1; word = 'a'
  !$omp parallel do reduction(*: product, z) reduction(iand: bits) reduction(max: top) &
  !$omp reduction(min: least) reduction(.and.: all_true) reduction(.neqv.: parity) &
  !$omp reduction(hull: span) reduction(longest: word)
  do i = 1, 5
    product = product*i
    z = z*(0, 1)
    bits = ibclr(bits, i)
    top = max(top, -i)
    least = min(least, 10.0*i)
    all_true = all_true .and. i < 6
    parity = parity .neqv. .true.
    span = interval(min(span%low, -1.0*i), max(span%high, -1.0*i))
    if (i == 3) word = 'longer'
  end do
  if (product /= 240 .or. z /= (0, 1) .or. bits /= not(62) .or. top /= -1) error stop 8
  if (least /= 5 .or. .not. (all_true .and. parity)) error stop 9
  if (span%low /= -5 .or. span%high /= -1 .or. word /= 'longer') error stop 10
contains
  subroutine asks_little(b)
    integer :: b(*), i, j, k
    !$omp parallel do default(none)
    outer: do i = 1, n
      b(i) = 0
      do j = 1, n
        b(i) = b(i) + j
        if (j == n) cycle outer
      end do
      print *, (k, k = 1, 2), [(j, j = 1, 2)]
    end do outer
  end subroutine

  subroutine needs_much_room()
    real(8) :: huge_array(2**27)
    !$omp parallel private(huge_array)
    call touch(huge_array)
    !$omp end parallel
  end subroutine

  subroutine touch(x)
    real(8), volatile :: x(2**27)
    x([1, size(x)]) = 1
  end subroutine
end program

subroutine expect_seed(wanted)
  integer :: wanted, seed
  common /state/ seed
  !$omp threadprivate(/state/)
  if (seed /= wanted) error stop 11
end subroutine
