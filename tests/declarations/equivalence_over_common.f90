! An array that is equivalenced to one member of a common block reaches the next.
! BUILD: -O3
program equivalence_over_common
  if (through_array(1 + command_argument_count() + 1) /= 2) error stop
end

function through_array(k)
  common /pair/ first, second
  real both(2)
  equivalence (first, both)
  second = 1
  both(k) = 2
  through_array = second
end
