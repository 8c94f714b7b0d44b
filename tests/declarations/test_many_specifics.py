def test_a_long_generic_finds_every_kind_of_specific(pyflang):
    """Specifics are filed by the type of their first dummy, which is not all that decides."""
    dummies = [f"type(t{k}) :: a" for k in range(16)]
    dummies += ["integer :: a", "integer(8) :: a", "integer :: a(:)", "class(base) :: a"]
    lines = ["module m", *(f"type t{k}\nend type" for k in range(16))]
    lines += ["type base\nend type", "type, extends(base) :: child\nend type", "interface g"]
    lines += [f"module procedure g{k}" for k in range(len(dummies))]
    lines += ["end interface", "contains"]
    lines += [f"integer function g{k}(a)\n{d}\ng{k} = {k}\nend" for k, d in enumerate(dummies)]
    lines += ["end module", "use m"]
    lines += ["print *, g(t0()), g(t15()), g(1), g(1_8), g([1]), g(child()), g(a=t7())", "end", ""]
    pyflang.write("a.f90", "\n".join(lines))
    pyflang.succeed("-O0", "a.f90")
    assert pyflang.run("./a.out").stdout.split() == ["0", "15", "16", "17", "18", "19", "7"]
