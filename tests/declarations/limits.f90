subroutine limits
  integer, parameter :: zeros(2000000000) = 0 ! ERROR: a constant has at most 16777216 elements
  real :: endless(huge(1), huge(1), huge(1)) ! ERROR: 'endless' is too large
  integer :: dense(40000, 40000), sparse(2000000000)
  data dense(:, :) /1600000000*0/
  data sparse(::2) /1000000000*1/ ! ERROR: DATA takes at most 4194304 elements out of their order
end subroutine
