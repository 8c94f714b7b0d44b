"""The ways in which the iterations of a loop can reach the same memory.

Each route is a fragment of Fortran in up to five parts, with `|` between them and `;` between
lines: declarations, statements before the construct, its body, statements after the loop but inside
the construct, and statements after that. `<x,y>` is a random choice, in which `~` is a comma. All
choices written `<k=x,y>` take the same position. Many choices leave the iterations independent.
`LAG` holds the first iteration back.

A case has the arrays a(-3:60), b(-3:60) and m(4, 0:31), a result r, n = 24, and one = 1.
"""

_TARGET = "integer, target :: t(-3:60)"
_CELLS = f"{_TARGET}; type(cell) :: c(24)"
_POINT_CELLS = "t = b; do i = 1, n; c(i)%p => t(<i,i+1,i-1,1+i/4>); end do"
_POOL = "integer :: u(-3:60), w(-3:60), s; common /pool/ u, w, s"
_NEAR = "i+<-1,0,0,1,n>"
_SCALAR_USES = "<s = s + b(i),s = b(i),s = max(s~b(i))>; LAG; a(i) = <q,q,b(i)>"

# Loops that write only arrays, and so mean the same under `parallel loop auto`.
ARRAYS = [
    "||LAG; a(<k=i,2*i>+<0,1>) = mod(a(<k=i,2*i>+<-2,-1,0,1>) + b(i), 997)",
    f"||LAG; a({_NEAR}) = mod(a(<n+1-i,0,1,n,i/2>) + 1, 997)",
    "||LAG; if (<,.not. >(i <==,/=,.lt.,.le.,.gt.,.ge.> <1,2,12,n> <,.or. i == 20,.and. i /= 3>)) "
    "then; a(<1,12,n>) = mod(3*a(<1,12,n>) + i, 997); else; <a,b>(i) = a(<i,i,1,n>) + 1; end if",
    "||LAG; a(1 + mod(b(i), <3,50>)) = i",
    "||LAG; m(<:,1:3,2>, i) = m(<1,4>, i+<-1,0,1>) + 1",
    "||LAG; a(2*i-1:2*i+<0,0,1>) = a(2*i-<0,1,2>) + i",
    "||LAG; do j = 1, 2*one + <0,1>; a(j + 2*one*(i-1)) = a(j + 2*one*(i-1)) + j*i + a(<0,2>); "
    "end do",
    "||LAG; call advance(a(<i,2*i>))",
    "||LAG; call <smear,smear_far>(m(<1,1,2,4>, i), <3,4,5,4*one,5*one>)",
    "||LAG; a(<i,2*i>) = second(<a,a,b>(<i,2*i>+<-2,0>))",
    "character(2) :: x(60)|x = 'ab'; x(:2) = 'yz'|LAG; call hand_on(x(<i,2*i>)<,(1:2)>)|"
    "|r = count(x == 'yz')",
    "character(60) :: x|x = 'z'|LAG; x(i+1:i+1) = x(i+<k=0,1,2>:i+<k=0,1,2>)||r = len_trim(x)",
    f"||LAG; <table,table,a>(i) = <peek(,relayed(,(.at.>({_NEAR})) + 1",
    f"||LAG; <table,a>(i) = descended({_NEAR}, 2) + 1",
    "integer :: f; f(k) = a(k+<-1,0,1>) + 1||LAG; <a,b>(i) = f(i)",
    "||LAG; associate (x => <i/2*2 - i,0*i,-i>); a(i + x) = mod(3*a(i + x) + i, 997); "
    "end associate",
    f"||LAG; associate (x => a({_NEAR}), y => m(:, i)); a(i) = x + 1; y(2) = x; end associate",
    f"||LAG; associate (x => a); x(i) = <x,a>({_NEAR}) + 1; end associate",
    "||LAG; m(:, i) = [(<a(i+k),m(k~i-1),m(k~i)> + 1, k = 1, 4)]",
    "integer :: x(60), y(60); equivalence (x(<1,2,31>), y(1))|x = 1; y = 2|LAG; y(i) = x(i) + 1|"
    "|r = sum(y)",
    f"{_TARGET}; integer, pointer :: p(:)|t = b; p => t(<0,1,2>:)|LAG; p(i) = <t,t,b>(i) + 1|"
    "|b = t",
]

# Affine subscripts, under each way of naming an array. Most have many more choices than the routes
# above, and so they get as many seeds as those do.
_TERM = "<k=i,i,2*i,2*i,3*i,4*i,-i,-2*i,-3*i>"
_OFFSET = "<+0,+0,+1,+2,+3,+5,+6,-1,-2,-3,-4,+12,+23,+24,+25,+n,-n,+2*n,+n-1,+one>"
_STORED = f"{_TERM}{_OFFSET}"
_LOADED = f"<{_TERM},{_TERM},{_TERM},i,2*i,-i,0*i,6*i>{_OFFSET}"
_TEST = "<,,,if (i .gt. <3,12,20>) ,if (i .le. <4,12,n/2>) ,if (mod(i~2) == <0,1>) >"
_LINE = "integer, target :: x(-200:200)"
_FILL = "x = [(k, k = 1, 401)]"
_HASH = "||r = sum(mod(x*[(k, k = 1, 401)], 997))"
_PLANE = "integer :: x(-200:200, -3:30)|x = reshape([(mod(k, 991), k = 1, size(x))], shape(x))"
_PLANE_HASH = "||r = sum(mod(sum(x, 2)*[(k, k = 1, 401)], 997))"
_ROW = "<j,j,j+1,j-1,2*j,5-j,1,i,i+j>"
_STEP = "<1,1,2,3>"
AFFINE = [
    f"{_LINE}|{_FILL}|LAG; {_TEST}x({_STORED}) = mod(3*x({_LOADED}) + i, 997){_HASH}",
    f"{_LINE}|{_FILL}|LAG; {_TEST}x({_STORED}) = i; {_TEST}a(i) = x({_LOADED}){_HASH}",
    f"{_LINE}|{_FILL}|LAG; do j = <0,1>, <1,2,3,2*one>, {_STEP}; "
    f"x({_STORED}+j) = mod(3*x({_LOADED}<+j,+j,-j,>) + i, 997); end do{_HASH}",
    f"{_LINE}|{_FILL}|LAG; associate (y => x(<-170,-169,-168>:)); "
    f"y({_STORED}+171) = mod(3*<x(,y(171+>({_LOADED})) + i, 997); end associate{_HASH}",
    f"{_LINE}; integer, pointer :: p(:)|{_FILL}; p(<-200,-199,-198>:) => x|LAG; "
    f"p({_STORED}) = mod(3*<x,p>({_LOADED}) + i, 997){_HASH}",
    f"{_LINE}|{_FILL}|LAG; block; integer :: s; s = {_STORED}; "
    f"x(s:s+<0,1,2>:{_STEP}) = mod(3*x({_LOADED}) + i, 997); end block{_HASH}",
    f"{_LINE}|{_FILL}|LAG; call <advance(x({_STORED})),smear(x({_STORED})~<1,2,3>)>; "
    f"a(i) = <i,x({_LOADED})>{_HASH}",
    f"{_PLANE}|LAG; do j = 1, <2,4,4*one>; "
    f"x({_STORED}, {_ROW}) = mod(3*x({_LOADED}, {_ROW}) + i, 997); end do{_PLANE_HASH}",
]

# These reach memory by names that a device with its own memory does not translate.
ARRAYS_ON_HOST = [
    f"{_POOL}||LAG; <u,u,w>(i) = in_common({_NEAR}) + 1",
    f"||LAG; <table,a>(i) = second_entry({_NEAR}) + 1",
    f"||LAG; <table,a>(i) = applied(relayed, {_NEAR})",
    f"||LAG; <a,a,b>(i) = <hosted(,applied(hosted~>{_NEAR}) + 1",
    f"procedure(relayed), pointer :: f|f => <relayed,hosted>|LAG; <table,a>(i) = f({_NEAR})",
    f"class(looked_up), allocatable :: x|allocate (x)|LAG; <table,a>(i) = x%seen({_NEAR}) + 1",
    f"{_CELLS}|{_POINT_CELLS}|LAG; c(i)%p = mod(3*c(i)%p + i, 997)||b = t",
    f"{_CELLS}|{_POINT_CELLS}|call bump(c(i), i, delay)||b = t",
    f"{_CELLS}|{_POINT_CELLS}|LAG; <t,a>(i) = follow(c(i)) + 1||b = t",
    f"{_CELLS}|{_POINT_CELLS}|LAG; block; type(cell) :: x; x = c(i); x%p = mod(3*x%p + i, 997); "
    "end block||b = t",
    f"{_CELLS}|{_POINT_CELLS}|LAG; associate (x => c(i)); x%p = mod(3*x%p + i, 997); "
    "end associate||b = t",
    f"{_TARGET}; type(row) :: x(24)|t = b; do i = 1, n; x(i)%v => t(<1-i/8,1,2-i/8*2>:); end do"
    "|LAG; x(i)%v(i) = mod(3*x(i)%v(i) + i, 997)||b = t",
    f"{_TARGET}|t = b|LAG; block; integer, pointer :: p; p => t({_NEAR}); t(i) = p + 1; end block"
    "||b = t",
    f"{_TARGET}; class(*), pointer :: x(:)|t = b; x => t(<0,1>:)"
    "|LAG; select type (x); type is (integer); t(i) = x(i) + 1; end select||b = t",
    "integer, volatile :: t(60); integer :: x(60); pointer (at, x)|t = 1; at = loc(t(<1,2>))"
    "|LAG; x(i) = t(i) + 1||r = sum(t)",
    "type(bag) :: x(0:25)|do i = 0, 25; x(i)%v = [1]; end do"
    "|LAG; j = size(x(i+<-1,0,1>)%v); deallocate (x(i)%v); allocate (x(i)%v(0:j))"
    "||r = sum([(size(x(i)%v), i = 1, n)])",
    "||a(i) = ticket(i)",
    "type(counted) :: x(24), y|x%x = [(i, i = 1, n)]|x(i) = y||x%x = 0; r = counter; counter = 0",
    "||block; type(counted) :: x; x%x = i; end block",
    "type(stamps) :: x(24), y(24)|y%part%x = [(i, i = 1, n)]|x(i) = y(i)||a(1:n) = x%part%x",
    f"type(lookups) :: x(24), y(24)|y%part%x = [({_NEAR}, i = 1, n)]"
    "|LAG; x(i) = y(i); <table,a>(i) = x(i)%part%x + 1",
    "||LAG; block; integer, save :: x = 1; x = mod(3*x + i, 997); a(i) = x; end block",
]

SCALARS = [
    "integer :: s|s = 3|<s = b(i),if (b(i) .gt. 50) s = i,s = s + i>; LAG; <a(i) = s,a(i) = i>"
    "|<b(1) = s,>|<r = s,>",
    "integer :: s|s = 3|s = b(i); if (s .gt. 50) goto 10; <s,j> = i; 10 LAG; a(i) = s|<b(1) = s,>",
    "integer :: s|s = 3|goto 30; 10 s = i; 20 a(i) = s; s = i; cycle; 30 LAG; goto <10,20>",
    "integer :: s||s = <i,2*i,i/2,n-i>; LAG; a(s) = mod(3*a(s+<0,0,1>) + i, 997)",
    f"integer, target :: s; integer, pointer :: q|s = 1; q => s|{_SCALAR_USES}|<b(1) = q,>"
    "|<r = q,r = s,>",
    f"integer :: s, q; equivalence (s, q)|s = 1|{_SCALAR_USES}|<b(1) = q,>|<r = q,r = s,>",
    f"integer :: s|s = 1; associate (q => s)|{_SCALAR_USES}|<b(1) = q,>|<r = q,r = q,>; "
    "end associate",
    f"integer :: q|q = 1; associate (s => q)|{_SCALAR_USES}|<b(1) = q,>|end associate; <r = q,>",
    "||<level = level + b(i),level = b(i)>; LAG; a(i) = <current(),sized(),i>",
    "integer :: s|s = 1|s = s + 1; LAG; block; integer :: x(<s,3>); a(i) = size(x); end block",
    "||LAG; level = level + mod(current(), 3)",
    "||LAG; a(i) = i|b(<1,i>) = i",
    "||LAG; a(i) = i|b(1:n) = 1; b(0) = i; do i = 1, 2; b(i) = b(i-1); end do",
    "||LAG; do j = 1, <2,mod(i~3)>; m(j, i) = i; end do; <a(i) = j,>|<b(1) = j,>",
    "||j = 0; LAG; do j = 1, 3; m(j, i) = i; end do|block; integer :: x(j); b(1) = size(x); "
    "end block",
    "||LAG; if (mod(i, n) .gt. 1) a(i) = j; do j = 1, 1 + mod(i, 3); m(j, i) = i; end do",
]

SCALARS_ON_HOST = [
    f"{_POOL}||<s = s + b(i),s = b(i)>; LAG; a(i) = <in_common(1),i>",
    f"integer, volatile :: q; integer :: s; pointer (at, s)|q = 1; at = loc(q)|{_SCALAR_USES}|"
    "|r = q",
    "|h = 0|<h = h + b(i),h = b(i)>; LAG; a(i) = <hosted(0),i>",
    "||LAG; b(i) = index_seen()",
]

# Bodies of DO CONCURRENT that conform: the order of the iterations decides nothing that is shown.
CONCURRENT = [
    "integer :: s||s = b(i); LAG; a(i) = s",
    "||level = b(i); LAG; a(i) = <level,current(),sized()>||level = 0",
    "integer :: s|s = 0|if (i == <1,n>) then; s = b(i); LAG; a(i) = s; end if||r = s",
    "integer :: w(3)||w = b(i:i+2); LAG; a(i) = sum(w)",
    "integer :: w(n)|w = 7|do j = 1, 3; w(j) = b(i+j); end do; LAG; a(i) = sum(w(:<3,4>))|"
    "|r = w(<4,5>)",
    "integer, allocatable :: w(:)|allocate (w(3))|w<,(:)> = b(i:i+2); LAG; a(i) = sum(w)",
    "integer :: w(3)|w = 0|if (i == 3) w(3) = 5; w(1) = b(i); LAG; a(i) = w(1)||r = w(3)",
    "integer :: w(<30,3000>)||w(1 + mod(i, 2)) = b(i); LAG; a(i) = w(1 + mod(i, 2))",
    "integer :: w(30)|w = 0|w(max(i, 20) - 19) = b(i); LAG; a(i) = w(max(i, 20) - 19)|"
    "|r = sum(w(2:))",
    "integer :: w(40)||w(i:i+<k=0,9>) = b(i); LAG; a(i) = w(i) + w(i+<k=0,9>)",
    "integer :: w(40)||call through(w(<1,1+i/12,1+mod(i~2)>), i, delay, a(i))",
    "integer :: s|s = 0|LAG; call keep(s, i, <1,2,n>); a(i) = i||r = s",
    "type plain; integer :: x; end type; type(<plain,looked_up>) :: x||x%x = b(i); LAG; a(i) = x%x",
    "character(4) :: x||x = repeat('z', mod(i, 5)); LAG; a(i) = len_trim(x)",
    "||table(0) = b(i); LAG; a(i) = <peek(0),relayed(0),table(0)>||table(0) = 0",
    "integer, target :: s; integer, pointer :: q|q => s|<s,q> = b(i); LAG; a(i) = <s,q>",
    "integer :: s, q; equivalence (s, q)||<s,q> = b(i); LAG; a(i) = <s,q>",
    "integer :: s|associate (q => s)|<s,q> = b(i); LAG; a(i) = <s,q>||end associate",
    "integer :: w(3)||associate (x => w(2:)); x = b(i); LAG; a(i) = w(3); end associate",
    f"{_TARGET}; integer, pointer :: p(:), q(:)|p => t(1:24); q => t(<k=25,1,2>:<k=48,24,25>); "
    "q => q(<n:1:-1,:>)"
    "|p(i) = b(i); LAG; a(i) = p(i); q(i) = 0",
    "||a(i) = a(i) + 1; LAG; m(:, i) = a(i); b(i) = m(2, i)",
]

CONCURRENT_ON_HOST = [
    "||h = b(i); LAG; a(i) = hosted(0) - a(0)",
    f"{_POOL}||<s,u(1)> = b(i); LAG; a(i) = in_common(1)||s = 0; u(1) = 0",
    f"{_CELLS}|do i = 1, n; c(i)%p => t(mod(i, 2)); end do|t(mod(i, 2)) = b(i); LAG; "
    "a(i) = follow(c(i))",
    f"{_CELLS}|do i = 1, n; c(i)%p => t(<i,mod(i~2)>); end do|c(i)%p = b(i); LAG; a(i) = c(i)%p",
]

# The same, over i = 1:n and j = 1:4.
CONCURRENT_PAIRS = [
    "integer :: w(<3,3000>, 4)||w(1:3, j) = b(i) + j; LAG; m(j, i) = sum(w(1:3, j))",
    "integer, allocatable :: w(:, :)|allocate (w(2, n))|w(:, i) = b(i) + j; LAG; m(j, i) = w(2, i)",
    "||a(<k=i,j,i+j>) = i*j; LAG; m(j, i) = a(<k=i,j,i+j>)||a = 0",
    "integer :: w(120)||w(i + <k=n,(n-9)>*(j-1)) = i*j; LAG; m(j, i) = w(i + <k=n,(n-9)>*(j-1))",
]

# DO CONCURRENT that may have one iteration, which then leaves its scratch defined.
CONCURRENT_ONCE = [
    "||r = b(i); LAG; a(i) = r||if (last .gt. 1) r = 0",
    "integer :: w(2)||w = b(i); LAG; a(i) = w(2)||if (last == 1) r = w(1)",
]

# Array statements, for `workshare` and `kernels`.
STATEMENTS = [
    f"||forall (i = 1:n) <table,a>(i) = lag(i, delay) + <peek,relayed>({_NEAR}) + 1",
    f"||forall (i = 1:n) a(<i,2*i>) = lag(i, delay) + <a({_NEAR}),second(a(i-2))> + 1",
    "||forall (i = 1:n, a(i+<-1,0,1>) .gt. 20) a(i) = lag(i, delay)",
    f"||<table,a>(1:n) = lag([(i, i = 1, n)], delay) + peek([({_NEAR}, i = 1, n)])",
    f"{_TARGET}; integer, pointer :: p(:)|t = b; p => t(<0,1,2>:)|p(:n) = t(1:n) + 1||b = t",
]

STATEMENTS_ON_HOST = [
    f"{_POOL}||forall (i = 1:n) <u,w>(i) = lag(i, delay) + in_common({_NEAR}) + 1",
    f"{_CELLS}|{_POINT_CELLS}|t(1:n) = follow(c) + 1||b = t",
    f"{_CELLS}|{_POINT_CELLS}|forall (i = 1:n) t(i) = lag(i, delay) + <follow(c(i)),c(i)%p> + 1|"
    "|b = t",
    f"{_TARGET}; type(row) :: x(2)|t = b; x(1)%v => t(2:); x(2)%v => t(<1,2,30>:)"
    "|forall (j = 1:1, i = 1:n) x(j)%v(i) = x(j+1)%v(i) + 1||b = t",
    f"{_TARGET}; real, pointer :: p(:)|t = b; call c_f_pointer(c_loc(t(<0,1,2>)), p, [n])"
    "|t(1:n) = merge(0, 2**30, p .gt. 1)||b = t/9",
    "type(stamps) :: x(24), y(24)|y%part%x = [(i, i = 1, n)]|<x = y,where (b(1:n) .ge. 0) x = y>|"
    "|a(1:n) = x%part%x",
    "integer :: x(2000)|x = 2; x(1) = 1|r = <sum,maxval>(ticket(x))",
    "||where (b(1:n) .ge. 0) a(1:n) = ticket([(i, i = 1, n)])",
]

# The same, for `kernels` alone.
CALLS_ON_HOST = [f"{_CELLS}|{_POINT_CELLS}|call bump(c, [(i, i = 1, n)], delay)||b = t"]

# Assignments on the host, inside a data region.
RESULTS = [
    "||a(<1:n,2:2*n:2,[(k~k = n~1~-1)]>) = <,1 + >doubled(<b(1:n),doubled(b(1:n))>)",
]
