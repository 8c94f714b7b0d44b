! FLAGS: -fdec -fd-lines-as-code -freal-4-real-8 -finit-derived
! FLAGS: -finit-integer=7
      type pair
        integer :: first, second = 2
      end type
      type outer
        type(pair) :: p
      end type
      type(outer) o
      integer*2 k
      real*4 x
      parameter n = 3, m = 4
      k = 'ab'
D     k = iiand(k, 255_2)
      x = 8e
      if (k .ne. 97 .or. kind(x) .ne. 8 .or. x .ne. 2*m) error stop 1
      if (o.p.first + o.p.second .ne. 9) error stop 2
      if ((.true. .and. n) .ne. 1 .or. jnint(x) .ne. 8) error stop 3
      end
