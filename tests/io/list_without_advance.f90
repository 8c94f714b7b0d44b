! OUTPUT:  a b
write (*, *, advance='no') 'a'  ! WARNING: is an extension
write (*, *) 'b'
end
