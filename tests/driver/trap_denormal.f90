! X86-ONLY: other processors have no such exception
! FLAGS: -ffpe-trap=denormal
! STDERR: SIGFPE
! EXIT: -8
real, volatile :: x = tiny(x)
x = x/4
print *, x*8
end
