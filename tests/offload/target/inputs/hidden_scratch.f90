module hidden_scratch
contains
  integer function thrice(value)
    !$omp declare target
    integer, intent(in) :: value
    integer, save :: parts(3)
    !$omp groupprivate(parts)
    parts = value
    thrice = sum(parts)
  end function
end module
