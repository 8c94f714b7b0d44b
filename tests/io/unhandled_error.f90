! STDIN: 1 two
! OUTPUT: before
! STDERR: unhandled_error.f90:7:1: error: Item 2 needs an integer, but the input has 'two' (unit 5, file 'stdin')
! EXIT: 2
integer :: i, j
print '(a)', 'before'
read (*, *, end=10) i, j
10 print '(a)', 'after'
end
