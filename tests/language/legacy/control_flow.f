! Arithmetic IF, computed and assigned GOTO, shared DO labels, real DO, alternate returns.
! BUILD: -O{0,3}
! BUILD: -fcheck=undefined
      PROGRAM FLOW
      INTEGER A(3,3)
      N = 0
      DO 40 I = -1, 1
         IF (I * 2.5) 10, 20, 30
   10    N = N + 1
   20    N = N + 10
   30    N = N + 100
   40 CONTINUE
      IF (N .NE. 321 .OR. I .NE. 2) ERROR STOP 1
      N = 0
      DO 70 I = 0, 3
         GO TO (50, 60), I
         N = N + 100
   50    N = N + 10
   60    N = N + 1
   70 CONTINUE
      IF (N .NE. 234) ERROR STOP 2
      ASSIGN 80 TO LABEL
      GO TO LABEL, (80, 90)
   75 ERROR STOP 3
   80 ASSIGN 90 TO LABEL
      GO TO LABEL
      GO TO 75
   90 A = 0
      DO 100 J = 1, 3
      DO 100 I = 1, 3
         IF (I .EQ. J) GO TO 100
         A(I,J) = 1
  100 A(I,J) = A(I,J) + 1
      IF (SUM(A) .NE. 15) ERROR STOP 4
      S = 0
      DO 110 X = 0.5, 2.1, 0.5
  110 S = S + X
      IF (S .NE. 5.0) ERROR STOP 5
      DO 120 I = 5, 1
  120 N = -1
      IF (I .NE. 5 .OR. N .EQ. -1) ERROR STOP 6
      N = 0
      DO 150 I = 0, 3
         CALL PICK(*130, I, *140)
         N = N + 100
  130    N = N + 10
  140    N = N + 1
  150 CONTINUE
      IF (N .NE. 234) ERROR STOP 7
C     The extended range of a DO: leave the loop, and come back into it.
      N = 0
      DO 170 I = 1, 3
         GO TO 180
  160    N = N + 1
  170 CONTINUE
      GO TO 190
  180 N = N + 10 * I
      GO TO 160
  190 IF (N .NE. 63) ERROR STOP 8
      IF (N .GT. 0) THEN
         GO TO 200
      ELSE
         N = 0
  200 END IF
      IF (N .NE. 63) ERROR STOP 9
      N = 0
      DO 210 J = 1, 3
         IF (J .EQ. 1) GO TO 210
         DO 210 I = 1, 2
            N = N + 1
  210 CONTINUE
      IF (N .NE. 4) ERROR STOP 10
      GO TO 220
      DO WHILE (N .LT. 9)
         IF (N .EQ. 5) THEN
            N = N + 2
            CYCLE
         ELSE IF (N .EQ. 7) THEN
            EXIT
         ELSE
            N = 0
  220       N = N + 1
         END IF
      END DO
      IF (N .NE. 7) ERROR STOP 11
      END

      SUBROUTINE PICK(*, I, *)
      RETURN I
      END
