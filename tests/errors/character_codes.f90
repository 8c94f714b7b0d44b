! FLAGS: -fbackslash
print *, 4_"\U0001F600", "\u00e9"
print *, 4_"\U12345678"   ! ERROR: '\U12345678' is above U+10FFFF
print *, "\u1234"         ! ERROR: '\u1234' is above U+00FF
1 format ("\u1234")       ! ERROR: '\u1234' is above U+00FF
end
