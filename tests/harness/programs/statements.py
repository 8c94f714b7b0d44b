"""Random statements. Loops under directives are free of races, so directives change no result."""

from harness.programs.expressions import SIDE, SIZE, Expressions, Vector, reduced

_SCALARS = ["s1", "s2", "s3"]
_MATRICES = ["m1", "m2"]
# These never share storage, so a parallel loop may write one while it reads the others.
_SEPARATE = [
    Vector("fixed({})", -3, "fixed"),
    Vector("heap({})", 0, "heap(:)"),
    Vector("dummy({})", 2, "dummy"),
    Vector("shared({})", 1, "shared"),
]
_OVERLAPPING = [
    Vector("goal({})", 1, "goal(:12)"),
    Vector("goal({})", 9, "goal(9:20)"),
    Vector("view({})", 1, "view"),
    Vector("left({})", 1, "left"),
    Vector("right({})", 1, "right"),
    Vector("box%inline({})", 1, "box%inline"),
    Vector("box%grown({})", 1, "box%grown(:)"),
    Vector("spare%grown({})", 1, "spare%grown(:)"),
    Vector("pairs({})%x", 1, "pairs%x"),
    Vector("pairs({})%y", 1, "pairs%y"),
]


class Statements:
    def __init__(self, random):
        self.random = random
        # A few arrays make overlaps likely.
        vectors = random.sample(_SEPARATE + _OVERLAPPING, random.randint(1, 4))
        self.e = Expressions(random, _SCALARS, vectors, _MATRICES)

    def block(self, count, nesting=2):
        kinds = [self.assignment] * 4 + [
            self.where,
            self.forall,
            self.call,
            self.objects,
            self.text,
        ]
        if nesting:
            kinds += [self.loop, self.branch]
        if nesting == 2:
            kinds += [self.parallel_loop] * 2 + [self.automatic]
        return [line for _ in range(count) for line in self.random.choice(kinds)(nesting)]

    def shape(self):
        r = self.random
        matrix = r.randint(1, SIDE), r.randint(1, SIDE)
        return r.choice(
            [(SIZE,), (r.randint(0, SIZE),), (r.randint(1, SIDE),), (SIDE, SIDE), matrix]
        )

    def stored(self, shape=(), depth=2, source=None):
        return reduced((source or self.e).value(shape, depth)).text

    def assignment(self, nesting, shape=None):
        r = self.random
        if shape is None and r.random() < 0.3:
            return [f"{r.choice([self.e.element(), *_SCALARS])} = {self.stored(depth=3)}"]
        shape = shape or self.shape()
        value = self.stored(r.choice([shape] * 5 + [()]), r.randint(0, 3))
        return [f"{self.e.section(shape)} = {value}"]

    def where(self, nesting, shape=None):
        r = self.random
        shape = shape or self.shape()

        def body():
            if nesting and r.random() < 0.2:
                return self.where(nesting - 1, shape)
            return [line for _ in range(r.randint(1, 2)) for line in self.assignment(0, shape)]

        lines = [f"where {self.e.mask(shape, 1)}", *body()]
        if r.random() < 0.4:
            lines += [f"elsewhere {self.e.mask(shape, 1)}", *body()]
        return lines + (["elsewhere", *body()] if r.random() < 0.5 else []) + ["end where"]

    def forall(self, nesting):
        r, e = self.random, self.e
        e.indices.append("f")
        mask = f", {e.mask((), 1)}" if r.random() < 0.5 else ""
        lines = [f"forall (f = 1:{e.number(SIDE)}{mask})"]
        for _ in range(r.randint(1, 2)):
            vector = r.choice(e.vectors)
            element = vector.pattern.format(f"2*f + ({vector.lower + r.randint(-2, 2)})")
            row = f"{r.choice(_MATRICES)}({r.choice(['f, :', ':, f', '5 - f, 4:1:-1'])})"
            lines += [r.choice([f"{element} = {self.stored()}", f"{row} = {self.stored((SIDE,))}"])]
        e.indices.pop()
        return [*lines, "end forall"]

    def call(self, nesting):
        r, count = self.random, self.random.randint(1, SIZE)
        target, amount = self.e.section((count,), gathered=False), self.stored(depth=1)
        return [
            f"amount = {amount}",
            r.choice(
                [
                    f"call stir_explicit({target}, {count}, amount)",
                    f"call stir({target}, amount)",
                    f"call stir({target})",
                    f"call nudge({target}, amount)",
                ]
            ),
        ]

    def objects(self, nesting):
        r, e = self.random, self.e
        count = r.randint(1, SIZE)
        some, others = (f"pairs({e.triplet(1, SIZE, count)})" for _ in range(2))
        added = r.choice(["loose", "size(loose), loose(1)", self.stored((r.randint(0, 3),), 1)])
        return r.choice(
            [
                ["spare = box"],
                ["box = swapped(box)"],
                [f"box = crate({self.stored((SIZE,), 1)}, [{self.stored((SIZE,), 1)}], text)"],
                [f"{some} = {others}"],
                [f"{some} = {others} + {some}"],
                [f"{some} = {others} + pairs({e.position(1, SIZE)})"],
                ["call move_alloc(box%grown, loose)", "box%grown = reversed(spare%grown)",
                 "call move_alloc(loose, spare%grown)", "loose = [s1]"],
                [f"loose = [loose(:min(size(loose), 9)), {self.stored((r.randint(0, 3),), 1)}]"],
                [f"if (size(loose) < 20) loose = [loose, {added}]"],
                ["loose = [pack(loose, loose > s2), s3]", "s1 = weighed(loose)"],
                [f"view => goal({e.triplet(1, 2 * SIZE, SIZE)})"],
            ]
        )  # fmt: skip

    def string(self, depth):
        r = self.random
        first = r.randint(1, 10)
        part = f"word({self.e.number(first)}:{self.e.number(r.randint(first - 1, 10))})"
        if not depth:
            return r.choice(
                [part, part, "word", "text", "box%label", "' a b'", "achar(65 + abs(s1)/4)"]
            )
        inner = self.string(depth - 1)
        forms = ["{}//" + self.string(depth - 1), "trim({})", "adjustl({})", "adjustr({})"]
        return r.choice([*forms, "repeat({}, 2)", "shouted({})", "{}"]).format(inner)

    def text(self, nesting):
        r, value = self.random, self.string(self.random.randint(0, 2))
        first, other = r.randint(1, 10), self.string(1)
        found = f"index({value}, {other}) + scan({value}, 'ab')"
        return r.choice(
            [
                [f"word({first}:{r.randint(first, 10)}) = {value}"],
                [f"word = {value}"],
                [f"text = {value}", "text = text(max(1, len(text) - 15):)"],
                [f"text = text//{other}//({value})", "text = text(max(1, len(text) - 15):)"],
                [f"box%label = {value}", "if (len(box%label) > 20) box%label = box%label(2:9)"],
                [f"s2 = modulo({found} + len_trim({value}), 97)"],
                [f"s3 = merge(1, 2, {value} {r.choice(['<', '==', '>='])} {other})"],
                ["write (word, '(i4, i0)') s1, s2", "read (word(:4), *) s3"],
            ]
        )

    def loop(self, nesting):
        r, index = self.random, f"i{nesting}"
        self.e.indices.append(index)
        body = self.block(r.randint(1, 2), nesting - 1)
        if r.random() < 0.4:
            leave = f"if {self.e.mask((), 1)} {r.choice(['exit', 'cycle'])}"
            body = r.choice([[leave, *body], [*body, leave]])
        self.e.indices.pop()
        return [
            f"do {index} = {self.e.triplet(1, SIDE, r.randint(0, 3)).replace(':', ', ')}",
            *body,
            "end do",
        ]

    def branch(self, nesting):
        first, second = (self.block(1, nesting - 1) for _ in range(2))
        if self.random.random() < 0.5:
            return [f"if {self.e.mask((), 2)} then", *first, "else", *second, "end if"]
        selector = f"select case (modulo({self.stored()}, 7))"
        return [selector, "case (0, 2:3)", *first, "case (5:)", *second, "end select"]

    def parallel_loop(self, nesting):
        r = self.random
        written, *read = r.sample(_SEPARATE, 3)
        source = Expressions(r, ["s1", "s2"], read, ["m1"], ["i1"])
        is_nest = r.random() < 0.4
        source.indices += ["i2"] * is_nest
        own = written.pattern.format(f"{r.choice([1, 2])}*i1 + ({written.lower})")
        own = "m2(i2, i1)" if is_nest else own
        operator, update = r.choice(
            [
                ("+", "total + amount"),
                ("max", "max(total, amount)"),
                ("ieor", "ieor(amount, total)"),
            ]
        )
        is_openmp = r.random() < 0.5
        body = [f"amount = {self.stored(source=source, depth=2 if is_openmp else 1)}"]
        body += [f"{own} = modulo({own} + amount, 97)", f"total = {update}"]
        clauses = f"reduction({operator}:total)" + " collapse(2)" * is_nest
        if is_openmp:
            clauses += r.choice([" private(amount)", " lastprivate(amount)"])
            clauses += r.choice(["", " firstprivate(s1, m1)"])
            clauses += r.choice(
                ["", " schedule(dynamic)", " schedule(static, 3)", " schedule(guided)"]
            )
            directive = f"!$omp {r.choice(['parallel do', 'parallel do simd'])} {clauses}"
        else:
            forms = ["!$acc parallel loop", "!$acc parallel loop gang vector", "!$acc serial loop"]
            forms += ["!$omp target teams distribute parallel do"]
            directive = f"{r.choice(forms)} private(amount) {clauses}"
        loops = ["do i1 = 1, 4*one", *["do i2 = 4, 1, -1"] * is_nest]
        ends = ["end do"] * len(loops)
        return ["total = s3", directive, *loops, *body, *ends, "s3 = modulo(total, 97)"]

    def automatic(self, nesting):
        """Ordinary statements, dependences and all, which the compiler must spread safely."""
        r, outer = self.random, self.e
        self.e = Expressions(r, _SCALARS, r.sample(_SEPARATE, 2), _MATRICES)
        if r.random() < 0.5:
            body = r.choice([self.assignment, self.where, self.forall])(0) + self.assignment(0)
            lines = ["!$omp parallel workshare", *body, "!$omp end parallel workshare"]
        else:
            self.e.indices = ["i1", "i2"][: r.randint(1, 2)]
            targets = [r.choice([self.e.element()] * 3 + ["s1"]) for _ in range(r.randint(1, 2))]
            body = [
                f"{t} = modulo({self.stored(depth=0)} + {self.stored(depth=0)}, 97)"
                for t in targets
            ]
            loops = [f"do {index} = 1, 4*one" for index in self.e.indices]
            lines = ["!$acc kernels", *loops, *body, *["end do"] * len(loops), "!$acc end kernels"]
        self.e = outer
        return lines
