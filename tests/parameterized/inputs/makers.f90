module makes_one
  use vectors
contains
  function one(n) result(v)
    type(vector(16, n)) :: v
    v%x = 1
  end function
end module

module takes_one
  use vectors
contains
  integer function length(v)
    type(vector(16, *)), intent(in) :: v
    length = size(v%x)
  end function
end module
