! Dummies shadow variables, references nest, and results take the function's type and length.
      PROGRAM STMT
      CHARACTER*4 HEAD, S*6
      LOGICAL EVEN
      REAL TABLE(2)
      F(X, Y) = X * 10 + Y + Z
      G(X) = F(X, F(1.0, X))
      ITRUNC(X) = X
      EVEN(I) = MOD(I, 2) .EQ. 0
      HEAD(S) = S(2:3)
      TWICE(I) = TABLE(I) + TABLE(I)
      NEXT() = N + 1
      TABLE(1) = 1.5
      X = 7
      Z = 0
      N = 4
      IF (F(1.0, F(2.0, 3.0)) .NE. 33) ERROR STOP 1
      IF (G(2.0) .NE. 32 .OR. X .NE. 7) ERROR STOP 2
      Z = 100
      IF (F(0.0, X) .NE. 107) ERROR STOP 3
      IF (ITRUNC(2.9) .NE. 2 .OR. EVEN(NEXT())) ERROR STOP 4
      IF (HEAD('abcdefgh') // '|' .NE. 'bc  |') ERROR STOP 5
      IF (TWICE(1) .NE. 3) ERROR STOP 6
      CALL CHECK(F(1.0, 1.0), HEAD('uvwxyz'))
      END

      SUBROUTINE CHECK(X, S)
      CHARACTER*(*) S
      IF (X .NE. 111 .OR. LEN(S) .NE. 4 .OR. S .NE. 'vw') ERROR STOP 7
      END
