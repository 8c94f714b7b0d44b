      integer n
      parameter (n = 3)
