! BUILD: -O{0,3}
program unsigned_numbers
  use iso_fortran_env
  implicit none
  unsigned :: u, v(4)
  unsigned(uint8) :: small
  unsigned(8) :: hash
  character(60) :: text
  integer :: i

  u = huge(u) - uint(command_argument_count())
  if (u + 2u /= 1u .or. u <= 1u .or. u/2u /= 2147483647u .or. mod(u, 10u) /= 5u) error stop 1
  if (real(u, 8) /= 4294967295d0 .or. int(u) /= -1 .or. int(u, 8) < 0 .or. -u /= 1u) error stop 2
  if (uint(real(u, 8) - 1) /= u - 1u .or. (u - 1u)**33u /= 0u) error stop 3
  small = 200u_1
  if (small + u /= 199u .or. shiftr(small, 7) /= 1u_1 .or. digits(small) /= 8) error stop 4
  v = [1u, u, 7u, 3000000000u]
  if (maxval(v) /= u .or. minloc(v, 1) /= 1 .or. sum(v) /= 3000000007u) error stop 5
  if (any(max(v, 5u) /= [5u, v(2:)]) .or. findloc(v, 7u, 1) /= 3) error stop 6
  if (.not. out_of_range(u, 0) .or. out_of_range(255.4, small)) error stop 7
  hash = 14695981039346656037u_8
  do i = 1, 3
    hash = ieor(hash, uint(i, 8))*1099511628211u_8
  end do
  write (text, '(i0, 1x, g0, 1x, z2)') hash, u, small
  if (text /= '15035938162879559083 4294967295 C8') error stop 8
  read (text, *) hash, v(1)
  select case (v(1))
  case (:2147483648u)
    error stop 9
  case (4294967295u)
  case default
    error stop 10
  end select
end program
