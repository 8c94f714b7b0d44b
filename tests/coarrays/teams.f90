! Collective subroutines, in the initial team and in others.
program teams
  use iso_fortran_env
  implicit none
  type :: record
    integer :: count
    real, allocatable :: values(:)
  end type
  type(team_type) :: parity, alone
  type(record) :: r
  integer :: me, n, i, members, table(3, 4), matrix(2, 2), who[*]
  integer, allocatable :: inner(:)[:]
  real(8), allocatable :: long(:)
  character(3) :: word

  me = this_image()
  n = num_images()
  who = me
  table = me
  call co_sum(table(2, :))
  if (any(table(2, :) /= n * (n + 1) / 2) .or. any(table(1, :) /= me)) error stop 1
  long = [(real(i + me, 8), i = 1, 50000)]
  call co_max(long, result_image=n)
  if (me == n .and. any(long /= [(i + n, i = 1, 50000)])) error stop 2
  word = 'a' // achar(iachar('z') - me)
  call co_min(word)
  if (word /= 'a' // achar(iachar('z') - n)) error stop 3
  i = me
  call co_reduce(i, first)
  if (i /= 1) error stop 4
  r = record(me, [(real(i), i = 1, me)])
  call co_broadcast(r, source_image=n)
  if (r%count /= n .or. size(r%values) /= n .or. r%values(n) /= n) error stop 5
  matrix = me
  call co_broadcast(matrix(:, 2), 1)
  if (any(matrix(:, 1) /= me) .or. any(matrix(:, 2) /= 1)) error stop 6

  form team (2 - mod(me, 2), parity)
  members = (n + mod(me, 2)) / 2
  change team (parity, alias[0:*] => who)
    if (team_number() /= 2 - mod(me, 2) .or. num_images() /= members) error stop 7
    if (this_image() /= (me + 1) / 2 .or. alias[0] /= team_number()) error stop 8
    if (who[n, team=get_team(initial_team)] /= n .or. who[1, team_number=1] /= 1) error stop 9
    allocate (inner(team_number())[*], source=me)
    if (inner(1)[1] /= team_number()) error stop 10
    i = 1
    call co_sum(i)
    if (i /= members) error stop 11
    form team (this_image(), alone, new_index=1)
    change team (alone)
      if (num_images() /= 1 .or. num_images(get_team(parent_team)) /= members) error stop 12
    end team
  end team
  sync team (parity)
  if (allocated(inner) .or. team_number() /= -1 .or. this_image() /= me) error stop 13
contains
  pure integer function first(left, right)
    integer, intent(in) :: left, right
    first = left
  end function
end program
