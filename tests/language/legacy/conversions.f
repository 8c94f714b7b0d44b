! What old codes mix: integers with logicals, Hollerith, BOZ and real subscripts.
      PROGRAM MIX
      LOGICAL P, Q
      INTEGER A(3), MASK
      REAL*8 WORD
      DATA A /10, 20, 30/, MASK /Z'FFFFFFFF'/
      P = 1                      ! WARNING: is an extension
      Q = .FALSE.
      I = P                      ! WARNING: is an extension
      IF (I .NE. 1) ERROR STOP 1
      IF (P .EQ. Q) ERROR STOP 2 ! WARNING: compared with .eqv.
      IF (.NOT. (P .XOR. Q)) ERROR STOP 3
      I = 4HABCD
      WORD = 3HXYZ
      IF (TRANSFER(I, '....') .NE. 'ABCD') ERROR STOP 4
      IF (TRANSFER(WORD, '........') .NE. 'XYZ') ERROR STOP 5
      IF (I .NE. 4HABCD) ERROR STOP 6
      I = Z'7F'
      IF (I .NE. 127 .OR. MASK .NE. -1) ERROR STOP 7
      J = I .AND. 12             ! WARNING: bit by bit
      K = .NOT. J                ! WARNING: bit by bit
      IF (J .NE. 12 .OR. K .NE. -13) ERROR STOP 10
      IF (%LOC(A(2)) - %LOC(A) .NE. 4) ERROR STOP 11
      X = 2.7
      IF (A(X) .NE. 20) ERROR STOP 8 ! WARNING: real subscript
      CALL BITS(1.0)             ! WARNING: is given real(4)
      END

      SUBROUTINE BITS(I)
      IF (I .NE. 1065353216) ERROR STOP 9
      END
