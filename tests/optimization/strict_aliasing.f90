! EMIT: -emit-llvm -fstrict-aliasing
! CHECK: ret i32 7
! EMIT(SAFE): -emit-llvm -fstrict-aliasing -fno-strict-aliasing
! SAFE: store float
! SAFE: load i32
integer function after_store(r, k)
  real, pointer :: r
  integer, pointer :: k
  k = 7
  r = 1.0
  after_store = k
end function
