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
