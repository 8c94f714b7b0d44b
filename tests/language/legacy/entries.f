! An ENTRY point reaches statements before it by GOTO, and those after it by falling through.
! BUILD: -O{0,2}
      CALL FIRST(N)
      IF (N .NE. 111) ERROR STOP 1
      CALL MIDDLE(N)
      IF (N .NE. 12) ERROR STOP 2
      CALL THIRD(N, 1)
      IF (N .NE. 113) ERROR STOP 3
      CALL THIRD(N, 2)
      IF (N .NE. -1) ERROR STOP 4
      CALL THIRD(N, 3)
      IF (N .NE. 3) ERROR STOP 5
      END
      SUBROUTINE FIRST(N)
      CHARACTER WORD
      DATA WORD /'X'/
      N = 1
   10 N = N + 100
      GOTO 30
   20 N = -1
      RETURN
      ENTRY MIDDLE(N)
      N = 2
   30 N = N + 10
      RETURN
   40 READ (WORD, '(I1)', ERR=20) N
      ENTRY THIRD(N, K)
      N = 3
      GOTO (10, 40), K
      END
