subroutine strings(name) bind(c)
  character(10) :: name  ! WARNING: should have the length 1
end

subroutine absent(n) bind(c)
  integer, optional, value :: n  ! ERROR: both OPTIONAL and VALUE
end

subroutine pointers(p) bind(c)
  real, pointer, contiguous :: p(:)  ! ERROR: cannot be a CONTIGUOUS pointer
end

subroutine returns(*) bind(c)  ! ERROR: cannot have alternate returns
end

function owned() bind(c)
  real, allocatable :: owned  ! ERROR: cannot be allocatable
end

subroutine calls_back(f)
  interface
    subroutine f() bind(c, name="g")  ! ERROR: a dummy procedure cannot have a binding name
    end
  end interface
end
