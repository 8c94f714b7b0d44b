! A structure of a few numbers is copied by its members, with their alias class and all their bits.
! BUILD: -O{0,3}
! EMIT: -O2 -emit-ir=lower
! CHECK-LABEL: func.func @copy_
! CHECK-NOT: fir.copy
! CHECK: fir.store {{.*}}#variable{{.*}}["to"]
! CHECK: func.return
module kinds
  type pair
    real :: x(2)
  end type
  type, extends(pair) :: tagged
    type(pair) :: more
    integer(8) :: tag
  end type
end module

subroutine copy(to, from)
  use kinds
  type(tagged) :: to, from
  to = from
end

use kinds
type(tagged) :: a, b
integer :: bits(6) = [int(z'7f800001'), -1, 3, 4, 5, 6]  ! the first is a signalling NaN
a = transfer(bits, a)
call copy(b, a)
if (any(transfer(b, bits) /= bits)) error stop 'bits'
b%pair = b%more
if (any(transfer(b, bits) /= [3, 4, 3, 4, 5, 6])) error stop 'a parent'
end
