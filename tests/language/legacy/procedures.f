! ENTRY, dummy procedures, intrinsics as arguments, sequence association, character functions.
! BUILD: -O{0,3}
      PROGRAM PROCS
      EXTERNAL HALF, BUMP
      INTRINSIC SQRT, IABS
      REAL A(2,3), ABS
      CHARACTER*5 FILL, WORDS(2)*4
      DATA WORDS /'abcd', 'efgh'/
      IF (APPLY(HALF, 3.0) .NE. 1.5) ERROR STOP 1
      IF (APPLY(SQRT, 9.0) .NE. ABS(-3.0)) ERROR STOP 2
      IF (IAPPLY(IABS, -4) .NE. 4) ERROR STOP 3
      N = 1
      CALL REPEAT(BUMP, N)
      IF (N .NE. 3) ERROR STOP 4
      CALL RESET
      CALL ADD(2)
      CALL ADD(5)
      CALL TOTAL(N)
      IF (N .NE. 7) ERROR STOP 5
      IF (AREA(2.0) .NE. 4 .OR. ICUBE(3) .NE. 27) ERROR STOP 6
      A = 0
      CALL ONES(A(2,1), 2, 2)
      IF (ANY(RESHAPE(A, [6]) .NE. [0, 1, 1, 1, 1, 0])) ERROR STOP 7
      IF (FILL('x') // '|' .NE. 'xxxxx|') ERROR STOP 8
      CALL PAIRS(WORDS)
      END

      FUNCTION HALF(X)
      HALF = X / 2
      END
      FUNCTION APPLY(F, X)
      APPLY = F(X)
      END
      FUNCTION IAPPLY(IF, I)
      IAPPLY = IF(I)
      END
      SUBROUTINE BUMP(N)
      N = N + 1
      END
      SUBROUTINE REPEAT(STEP, N)
      CALL STEP(N)
      CALL STEP(N)
      END
      SUBROUTINE RESET
      SAVE KEPT
      KEPT = 0
      RETURN
      ENTRY ADD(K)
      KEPT = KEPT + K
      RETURN
      ENTRY TOTAL(K)
      K = KEPT
      END
      FUNCTION AREA(X)
      AREA = X * X
      RETURN
      ENTRY ICUBE(I)
      ICUBE = I ** 3
      END
      SUBROUTINE ONES(A, M, N)
      DIMENSION A(M,*)
      A(:,1:N) = 1
      END
      CHARACTER*(*) FUNCTION FILL(C)
      CHARACTER C
      DO 10 I = 1, LEN(FILL)
   10 FILL(I:I) = C
      END
      SUBROUTINE PAIRS(P)
      CHARACTER*2 P(4)
      IF (P(2) // P(3) .NE. 'cdef') ERROR STOP 9
      END
