! A procedure whose loops are not counted has a copy for contiguous arrays.
! BUILD: -O3
! EMIT: -O3 -emit-ir=version-procedures
! CHECK-LABEL: func.func @__searches_MOD_position
! CHECK: hlfir.designate {{%[0-9]+}}, {{%[0-9]+}}, i64 1, i64 4
! CHECK: func.return
! CHECK: hlfir.designate {{%[0-9]+}}, {{%[0-9]+}}, i64 1, %
module searches
  implicit none
contains
  integer function position(sorted, key) result(low)
    integer, intent(in) :: sorted(:), key
    integer :: high
    low = 1
    high = size(sorted)
    do while (low < high)
      if (sorted((low + high)/2) < key) then
        low = (low + high)/2 + 1
      else
        high = (low + high)/2
      end if
    end do
  end function
end module

program versioned_search
  use searches
  implicit none
  integer :: i, squares(20) = [(i*i, i = 1, 20)]
  if (position(squares, 81) /= 9 .or. position(squares(::2), 81) /= 5) error stop
end program
