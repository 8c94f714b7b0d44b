PROCEDURES = 24


def source():
    """Large enough to be compiled in parts, with saved state, constants and calls between them."""
    lines = ["module m", "integer :: total = 0", "integer, parameter :: table(3) = [2, 3, 5]"]
    lines += ["contains", "integer function tick()", "integer :: n = 0", "n = n + 1"]
    lines += ["tick = n", "end function", "integer function prime(i)", "prime = table(i)"]
    lines += ["end function"]
    for number in range(PROCEDURES):
        lines += [f"subroutine s{number}(i)", "integer :: calls = 0", "calls = calls + 1"]
        lines += [f"total = mod(total*prime(i) + {k}*calls, 9973)" for k in range(60)]
        lines += ["total = total + tick()", "end subroutine"]
    lines += ["end module", "use m", "do i = 1, 3"]
    lines += [f"call s{number}(i)" for number in range(PROCEDURES)]
    return "\n".join([*lines, "end do", "print *, total", "end", ""])


def expected_total():
    total = ticks = 0
    for calls, prime in enumerate((2, 3, 5), 1):
        for _ in range(PROCEDURES):
            for k in range(60):
                total = (total * prime + k * calls) % 9973
            ticks += 1
            total += ticks
    return total


def test_parts_share_their_state(pyflang):
    pyflang.write("a.f90", source())
    pyflang.succeed("-O1", "-g", "-c", "a.f90")
    assert pyflang.run("readelf", "--syms", "a.o").stdout.count(" FILE ") > 1
    pyflang.succeed("a.o")
    assert int(pyflang.run("./a.out").stdout) == expected_total()


def test_one_long_procedure_is_compiled_in_pieces(pyflang):
    """Loops with exits, temporaries, branches forward, and a pointer that outlives a piece."""
    lines = ["integer, target :: t", "integer, pointer :: p", "integer :: a(4)", "n = 4", "a = 0"]
    lines += ["p => t", "t = 0"]
    a, t = [0] * 4, 0
    for k in range(1, 121):
        lines += ["do i = 1, n", f"if (i > {k % 5}) exit", f"a(i) = mod(a(i) + {k}, 101)", "end do"]
        lines += ["a(:n) = a(n:1:-1)", f"if (a(1) > 50) goto {k}", "p = p + a(2)", f"{k} continue"]
        a = [(x + k) % 101 if i < k % 5 else x for i, x in enumerate(a)][::-1]
        t += a[1] if a[0] <= 50 else 0
    pyflang.write("a.f90", "\n".join([*lines, "print *, a, t", "end", ""]))
    pyflang.succeed("-O1", "-fverify-ir", "a.f90")
    assert pyflang.run("nm", "a.out").stdout.count(".piece") > 1
    assert pyflang.run("./a.out").stdout.split() == [str(number) for number in (*a, t)]


def test_branches_leave_pieces(pyflang):
    """Forward, backward, out of a loop and out of the procedure, whose allocatable is freed."""
    lines = ["subroutine s(n, total)", "integer :: total", "integer, allocatable :: a(:)"]
    lines += ["a = [1]", "total = 0", "1 continue"]
    for k in range(1, 81):
        lines += ["do i = 1, 2", "total = total + a(1)", f"if (n == {k} + 100) goto 2", "end do"]
        lines += [f"if (n == {k}) return", f"if (n == -{k}) then", "n = -n", "goto 1", "end if"]
        lines += ["do i = 1, 2", "a(1) = 1", "end do"]
    lines += ["return", "2 total = -total", "end", "integer :: n(4) = [50, -30, 170, 0], t(4)"]
    lines += ["do i = 1, 4", "call s(n(i), t(i))", "end do", "print *, t", "end", ""]
    pyflang.write("a.f90", "\n".join(lines))
    pyflang.succeed("-O1", "-fverify-ir", "a.f90")
    assert pyflang.run("nm", "a.out").stdout.count(".piece") > 3
    assert pyflang.run("./a.out").stdout.split() == ["100", "120", "-139", "160"]


def test_private_storage_of_a_simd_loop_stays_private_in_a_piece(pyflang):
    """Every iteration reuses the slots of `t`, which the piece knows only by an argument."""
    lines = ["subroutine s(x, k, n)", "integer :: x(n), k(n)"]
    loop = [
        "!$omp simd",
        "do i = 1, n",
        "block",
        "integer :: t(2)",
        "t(1) = x(i)",
        "t(2) = x(i) + 1",
    ]
    lines += [*loop, "x(i) = t(k(i))", "end block", "end do"] * 160
    lines += ["end", "integer :: x(64), k(64)", "x = [(i, i = 1, 64)]", "k = mod(x, 2) + 1"]
    pyflang.write("a.f90", "\n".join([*lines, "call s(x, k, 64)", "print *, x", "end", ""]))
    pyflang.succeed("-O2", "-march=native", "-fopenmp-simd", "a.f90")
    assert ".piece" in pyflang.run("nm", "a.out").stdout
    expected = [i + 160 * (i % 2) for i in range(1, 65)]
    assert list(map(int, pyflang.run("./a.out").stdout.split())) == expected


def test_only_many_crossing_branches_get_less_optimization(pyflang):
    def gets_less(count):
        jumps = (f"{k} x = x + 1\nif (x < {k}) goto {k // 2 + 1}" for k in range(1, count))
        pyflang.write("a.f90", "\n".join(["subroutine s(x)", *jumps, "end", ""]))
        return "cheap_gvn" in pyflang.succeed("-emit-ir=split-large-functions", "a.f90").stdout

    assert gets_less(500)
    assert not gets_less(20)
