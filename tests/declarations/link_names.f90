! EMIT: -emit-llvm -O0
! CHECK-DAG: @__grid_MOD_cells =
! CHECK-DAG: @Spacing =
! CHECK-DAG: @shared_ =
! CHECK-DAG: @__BLNK__ =
! CHECK-DAG: define {{.*}} @__grid_MOD_refine(
! CHECK-DAG: define {{.*}} @coarsen(
! CHECK-DAG: define {{.*}} @solve_(
module grid
  integer :: cells
  real, bind(c, name=" Spacing ") :: spacing
contains
  subroutine refine()
  end subroutine
  subroutine coarsen() bind(c)
  end subroutine
end module

subroutine solve()
  common /shared/ x // y
  x = y
end subroutine
