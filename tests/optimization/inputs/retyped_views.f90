module retyped_views
contains
  integer function bits_after_store(r, k)
    real, pointer :: r(:)
    integer, pointer :: k(:)
    k(1) = 0
    r(1) = 1.0
    bits_after_store = k(1)
  end function
end module
