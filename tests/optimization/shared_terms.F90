! Each step of a hash uses the one before twice, so no pass may follow every path through it.
! BUILD: -O3
! COMPILE-ONLY
#define STEP k = ieor(k, shiftr(k, 3))
#define STEPS STEP; STEP; STEP; STEP; STEP; STEP
#define HASH STEPS; STEPS; STEPS; STEPS; STEPS; STEPS
subroutine shared_terms(a, b, n)
  real :: a(n, n), b(n, n)
  do i = 1, n
    k = i
    if (a(i, 1) > 0) then
      HASH
      b(k, 1) = 1
    else
      HASH
      b(k, 1) = 2
    end if
  end do
  do i = 1, n
    k = i
    HASH
    do j = 1, n
      a(i, j) = b(i, j) + k
    end do
  end do
  do i = 1, n
    k = n
    HASH
    associate (c => a(k:, ::k))
      do j = 1, n
        c(i, j) = c(i, j) + 1
      end do
    end associate
  end do
end subroutine
