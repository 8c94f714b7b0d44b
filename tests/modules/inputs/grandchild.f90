submodule (parent:child) grandchild
contains
  module subroutine bump(x)
    integer, intent(inout) :: x
    x = x + step + sum(shifted([0], 1))
  end subroutine
end submodule
