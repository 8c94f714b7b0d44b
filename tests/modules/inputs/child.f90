submodule (parent) child
  integer :: step = 2
contains
  module procedure shifted
    moved = values + offset
  end procedure
end submodule
