! Nesting, the form of loops, and branches.
! FLAGS: -fopenmp
subroutine entering(n)
  if (n > 0) go to 10 ! ERROR: a branch cannot enter the 'parallel' construct
  !$omp parallel
10 n = 1
  !$omp end parallel
end subroutine

subroutine leaving(n)
  do j = 1, n
    !$omp critical
    if (n == 1) go to 20 ! ERROR: a branch cannot leave
    if (n == 2) return ! ERROR: RETURN cannot leave
    if (n == 3) cycle ! ERROR: CYCLE cannot leave
    read (*, *, end=20) n ! ERROR: a branch cannot leave
    !$omp end critical
  end do
  !$omp do collapse(2)
  outer: do j = 1, n
    do i = 1, n
      if (n == 1) cycle
      if (n == 2) exit ! ERROR: EXIT cannot leave
      if (n == 3) cycle outer ! ERROR: CYCLE cannot leave
    end do
  end do outer
20 continue
end subroutine

subroutine forms(n)
  !$omp do collapse(2) ! ERROR: needs 2 nested DO loops
  do i = 1, n
    call other()
  end do
  !$omp do collapse(2)
  do i = 1, n
    do j = 1, i*i ! ERROR: must be linear in one outer index
    end do
  end do
  !$omp do ordered(2)
  do i = 1, n
    do j = 1, n
      !$omp ordered doacross(sink: j, i) ! ERROR: must be 'i' plus or minus a constant
    end do
  end do
  !$omp workshare
  call other() ! ERROR: can hold only assignments
  !$omp end workshare
end subroutine

subroutine nesting(n)
  !$omp parallel do
  do i = 1, n
    !$omp barrier ! ERROR: 'barrier' cannot be closely nested in 'do'
    !$omp single ! ERROR: 'single' cannot be closely nested in 'do'
    !$omp end single
    !$omp master ! ERROR: 'master' cannot be closely nested in 'do'
    !$omp end master
    !$omp ordered ! ERROR: a loop with an 'ordered' clause
    !$omp end ordered
    !$omp cancel parallel ! ERROR: must be directly inside 'parallel'
    !$omp teams ! ERROR: 'teams' cannot be closely nested
    !$omp end teams
    !$omp parallel
    !$omp barrier
    !$omp end parallel
  end do
  !$omp critical (a)
  !$omp critical (a) ! ERROR: would wait for ever
  !$omp end critical (a)
  !$omp end critical (a)
  !$omp simd
  do i = 1, n
    !$omp parallel ! ERROR: 'parallel' cannot be closely nested in 'simd'
    !$omp end parallel
  end do
  !$omp parallel
  !$omp distribute ! ERROR: must be directly inside 'teams'
  do i = 1, n
  end do
  !$omp end parallel
end subroutine

pure subroutine quiet()
  !$omp barrier ! ERROR: cannot be in pure procedure 'quiet'
end subroutine
