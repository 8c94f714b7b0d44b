def test_names_are_found_among_many_use_statements(pyflang):
    count = 80
    modules = ["module base\ninteger, parameter :: shared = 5, hidden = 6\nend\n"]
    modules += [
        f"module m{i}\nuse base\nprivate hidden\ninteger, parameter :: v{i} = {i}\nend\n"
        for i in range(count)
    ]
    uses = [f"use m{i}\n" for i in range(2, count)] + ["use m0, only: a => v0\nuse m1, b => v1\n"]
    body = "integer :: hidden = 7, v1 = 8\nprint '(*(i3))', shared, a, b, v79, hidden, v1\nend\n"
    pyflang.write("a.f90", "".join([*modules, *uses, body]))
    pyflang.succeed("a.f90")
    assert pyflang.run("./a.out").stdout.split() == ["5", "0", "1", "79", "7", "8"]
