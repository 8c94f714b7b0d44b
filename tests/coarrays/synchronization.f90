! SYNC, locks, CRITICAL, events, NOTIFY and atomic subroutines.
program synchronization
  use iso_fortran_env
  implicit none
  integer :: me, n, next, last, i, old, status, total[*], token[*], parcel(3)[*]
  integer(atomic_int_kind) :: counter[*]
  logical(atomic_logical_kind) :: is_ready[*]
  logical :: flag
  type(lock_type) :: locks(2)[*]
  type(event_type), allocatable :: arrived[:]
  type(notify_type) :: delivered[*]
  character(40) :: message

  me = this_image()
  n = num_images()
  next = mod(me, n) + 1
  last = mod(me + n - 2, n) + 1
  total = 0
  token = 0
  call atomic_define(counter, 0)
  call atomic_define(is_ready, .false.)
  allocate (arrived[*])

  if (me > 1) sync images (me - 1)
  if (me < n) then
    token[me + 1] = token + 1
    sync images (me + 1)
  end if
  if (token /= me - 1) error stop 1

  do i = 1, 20
    critical
      total[1] = total[1] + 1
    end critical
    call atomic_fetch_add(counter[n], 2, old)
  end do
  sync all
  do i = 1, 20
    lock (locks(2)[n])
    total[1] = total[1] + 1
    unlock (locks(2)[n])
  end do
  sync images (*)
  call atomic_ref(old, counter[n])
  if (total[1] /= 40 * n .or. old /= 40 * n) error stop 2

  lock (locks(1), acquired_lock=flag)
  lock (locks(1), stat=status, errmsg=message)
  if (.not. flag .or. status /= stat_locked .or. index(message, 'already') == 0) error stop 3
  sync all
  if (n > 1) then
    unlock (locks(1)[next], stat=status)
    if (status /= stat_locked_other_image) error stop 4
  end if

  event post (arrived[1])
  if (me == 1) then
    event wait (arrived, until_count=n)
    call event_query(arrived, i)
    if (i /= 0) error stop 5
  end if

  parcel(:)[next, notify=delivered] = me * [1, 2, 3]
  notify wait (delivered)
  if (any(parcel /= last * [1, 2, 3])) error stop 6

  token[next] = -me
  sync memory
  call atomic_define(is_ready[next], .true.)
  flag = .false.
  do while (.not. flag)
    call atomic_ref(flag, is_ready)
  end do
  sync memory
  if (token /= -last) error stop 7

  ! A stopped image keeps its coarrays, and the others hear of it.
  sync all
  if (me == n) stop
  sync all (stat=status)
  if (status /= stat_stopped_image .or. image_status(n) /= stat_stopped_image) error stop 8
  if (all(stopped_images() /= n) .or. size(failed_images()) /= 0) error stop 9
  if (token[n] /= 1 - n) error stop 10
end program
