! The compiler adds this_thread_block, this_grid and this_warp. Ranks count from one.
module cooperative_groups
  implicit none

  type thread_group
    integer(4) :: size, rank
  end type

  type grid_group
    integer(4) :: size, rank
  end type

  type coalesced_group
    integer(4) :: size, rank
  end type
end module
