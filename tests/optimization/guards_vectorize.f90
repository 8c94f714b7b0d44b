! Keeping the flags clean costs neither an ordinary loop nor a conditional one its vectors.
! EMIT: -O2 -emit-llvm
! EMIT(TRAP): -O2 -emit-llvm -ffpe-trap=invalid,zero
! CHECK-LABEL: define {{.*}}ordinary
! CHECK-NOT: select <
! CHECK: fdiv {{.*}}<2 x double>
! TRAP-LABEL: define {{.*}}ordinary
! TRAP: fdiv {{.*}}<2 x double>
subroutine ordinary(n, a, x, y)
  real(8) :: a, x(n), y(n)
  y = a*y/x
end subroutine

! CHECK-LABEL: define {{.*}}conditional
! CHECK: [[SAFE:%[0-9]+]] = select <2 x i1> {{.*}} splat (double 0xFFFFFFFFFFFFFFFF)
! CHECK: fdiv {{.*}}<2 x double> {{.*}}[[SAFE]]
subroutine conditional(n, x, y)
  real(8) :: x(n), y(n)
  y = merge(1/x, 0d0, x /= 0)
end subroutine
