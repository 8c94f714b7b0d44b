"""Random integer expressions that never overflow, divide by zero or leave an array's bounds.

Variables hold values of magnitude below LIMIT, and each expression carries a bound of its own.
"""

from typing import NamedTuple

LIMIT = 100
SIZE = 12  # of every vector
SIDE = 4  # of every matrix
_LARGEST = 10**7


class Expr(NamedTuple):
    text: str
    bound: int = LIMIT


class Vector(NamedTuple):
    """`pattern` has a place for the subscript."""

    pattern: str
    lower: int
    whole: str


def reduced(expr, limit=LIMIT):
    return expr if expr.bound <= limit else Expr(f"modulo({expr.text}, 97)")


class Expressions:
    def __init__(self, random, scalars, vectors, matrices, indices=()):
        self.random = random
        self.scalars, self.vectors, self.matrices = scalars, vectors, matrices
        self.indices = list(indices)  # variables in 1..SIDE

    def number(self, value):
        """Half the time in a form that the compiler cannot fold: `one` comes from outside."""
        return f"({value}*one)" if self.random.random() < 0.5 else f"({value})"

    def position(self, lower, size):
        r = self.random
        if self.indices and r.random() < 0.7:
            index, shift = r.choice(self.indices), r.randint(0, size - SIDE)
            return r.choice(
                [f"{index} + ({lower + shift - 1})", f"{lower + shift + SIDE} - {index}"]
            )
        return self.number(lower + r.randrange(size))

    def triplet(self, lower, size, count):
        r = self.random
        if count == size and r.random() < 0.6:
            return ":"
        step = r.choice([s for s in (1, 1, 1, 2, 3) if (count - 1) * s < size])
        first = lower + r.randrange(size - max(count - 1, 0) * step)
        last = first + (count - 1) * step
        if count and r.random() < 0.3:
            first, last, step = last, first, -step
        stride = "" if step == 1 and r.random() < 0.8 else f":{self.number(step)}"
        return f"{self.number(first)}:{self.number(last)}{stride}"

    def element(self):
        r = self.random
        if self.matrices and r.random() < 0.25:
            return f"{r.choice(self.matrices)}({self.position(1, SIDE)}, {self.position(1, SIDE)})"
        vector = r.choice(self.vectors)
        return vector.pattern.format(self.position(vector.lower, SIZE))

    def section(self, shape, gathered=True):
        """A variable. Vector subscripts are permutations, so it may be assigned to."""
        r = self.random
        if len(shape) == 2:
            matrix = r.choice(self.matrices)
            if shape == (SIDE, SIDE) and r.random() < 0.5:
                return matrix
            return f"{matrix}({', '.join(self.triplet(1, SIDE, n) for n in shape)})"
        (count,) = shape
        if self.matrices and count <= SIDE and r.random() < 0.3:
            parts = [self.triplet(1, SIDE, count), self.position(1, SIDE)]
            r.shuffle(parts)
            return f"{r.choice(self.matrices)}({', '.join(parts)})"
        vector = r.choice(self.vectors)
        if count == SIZE and r.random() < 0.6:
            return vector.whole
        if gathered and r.random() < 0.15:
            order = f"order({self.triplet(1, SIZE, count)}) + ({vector.lower - 1})"
            return vector.pattern.format(order)
        triplet = self.triplet(vector.lower, SIZE, count)
        return vector.whole if triplet == ":" else vector.pattern.format(triplet)

    def mask(self, shape, depth):
        r = self.random
        if depth > 1 and r.random() < 0.3:
            operator = r.choice([".and.", ".or.", ".eqv.", ".neqv.", ".and. .not."])
            return f"({self.mask(shape, depth - 1)} {operator} {self.mask(shape, depth - 1)})"
        left, right = self.value(shape, depth - 1), self.value(r.choice([shape, ()]), depth - 1)
        return f"({left.text} {r.choice(['<', '<=', '>', '/='])} {right.text})"

    def value(self, shape=(), depth=3):
        r = self.random
        if depth <= 0 or r.random() < 0.15:
            if shape:
                return Expr(self.section(shape))
            choices = [self.element(), self.number(r.randint(-9, 30)), *self.indices]
            return Expr(r.choice(choices + r.sample(self.scalars, 1)))
        kinds = [self._elemental] * 2 + [(self._scalar, self._vector, self._matrix)[len(shape)]]
        return reduced(r.choice(kinds)(shape, depth - 1), _LARGEST)

    def small(self, shape, depth):
        return reduced(self.value(shape, depth), 1000)

    def _elemental(self, shape, depth):
        r = self.random
        operands = [self.small(shape, depth), self.small(r.choice([shape, shape, ()]), depth)]
        r.shuffle(operands)
        (x, p), (y, q) = operands
        text, bound = r.choice(
            [
                ("({x} + {y})", p + q),
                ("({x} - {y})", p + q),
                ("({x}*{y})", p * q),
                ("({x}/(abs({y}) + 1))", p),
                ("mod({x}, abs({y}) + 1)", p),
                ("max({x}, {y})", max(p, q)),
                ("ieor({x}, {y})", 4 * max(p, q)),
                ("(sign({x}, {y}) - {x}**2)", p + p * p),
                ("nint(real({x}, 8)*0.5d0 + {y})", p + q + 1),
                ("int(int({x}, 8)*{y})", p * q),
                ("blend({x}, {y})", LIMIT),
                ("merge({x}, {y}, {m})", max(p, q)),
            ]
        )
        mask = self.mask(shape, depth) if "{m}" in text else ""
        return Expr(text.format(x=x, y=y, m=mask), bound)

    def _scalar(self, shape, depth):
        r = self.random
        inner = (r.randint(1, SIZE),)
        if self.matrices and r.random() < 0.3:
            inner = r.randint(1, SIDE), r.randint(1, SIDE)
        x, p = self.small(inner, depth)
        return r.choice(
            [
                lambda: Expr(f"sum({x})", 16 * p),
                lambda: Expr(f"sum({x}, mask={self.mask(inner, depth)})", 16 * p),
                lambda: Expr(f"{r.choice(['max', 'min'])}val({x})", p),
                lambda: Expr(f"sum({r.choice(['max', 'min'])}loc({x}))"),
                lambda: Expr(f"count({self.mask(inner, depth)})"),
                lambda: Expr(f"size(pack({x}, {self.mask(inner, depth)}))"),
                lambda: Expr(
                    f"dot_product([{x}], [{reduced(self.value(inner, depth)).text}])", 1600 * p
                ),
                lambda: Expr(f"weighed([{x}])"),
            ]
        )()

    def _vector(self, shape, depth):
        r, (count,) = self.random, shape
        x, p = self.small(shape, depth)
        shift, cut = self.number(r.randint(-14, 14)), r.randint(0, count)
        choices = [
            lambda: Expr(f"cshift({x}, {shift})", p),
            lambda: Expr(f"eoshift({x}, {shift}, 7)", p + 7),
            lambda: Expr(f"reversed({x})", p),
            lambda: Expr(
                f"[({self.small((), 0).text} + q, q = 1, {self.number(count)})]", 2 * LIMIT
            ),
            lambda: Expr(f"[{self.section((cut,))}, {self.section((count - cut,))}]"),
            lambda: Expr(f"unpack({x}, {self.mask(shape, depth)}, 3)", p + 3),
            lambda: Expr(f"spread({self.small((), depth).text}, 1, {self.number(count)})", 1000),
        ]
        if self.matrices and 0 < count <= SIDE:
            other, dim = r.randint(1, SIDE), r.randint(1, 2)
            m = reduced(self.value((other, count) if dim == 1 else (count, other), depth)).text
            v = reduced(self.value((other,), depth)).text
            choices += [
                lambda: Expr(f"{r.choice(['sum', 'maxval', 'minloc'])}({m}, dim={dim})", 4 * LIMIT),
                lambda: Expr(
                    f"matmul({v}, {m})" if dim == 1 else f"matmul({m}, {v})", 4 * LIMIT**2
                ),
            ] * 2
        return r.choice(choices)()

    def _matrix(self, shape, depth):
        r, (rows, columns) = self.random, shape

        def operand(*extents):
            return reduced(self.value(extents, depth)).text

        inner, dim, shift = r.randint(1, SIDE), r.randint(1, 2), self.number(r.randint(-5, 5))
        return r.choice(
            [
                lambda: Expr(f"transpose({operand(columns, rows)})"),
                lambda: Expr(
                    f"matmul({operand(rows, inner)}, {operand(inner, columns)})", 4 * LIMIT**2
                ),
                lambda: Expr(f"spread({operand(shape[2 - dim])}, {dim}, {shape[dim - 1]})"),
                lambda: Expr(
                    f"{r.choice(['c', 'eo'])}shift({operand(*shape)}, {shift}, dim={dim})"
                ),
                lambda: Expr(f"cshift({operand(*shape)}, {operand(shape[2 - dim])}, {dim})"),
                lambda: Expr(f"reshape({operand(columns, rows)}, [{rows}, {columns}])"),
                lambda: Expr(f"reshape({operand(inner)}, [{rows}, {columns}], [1, 2], [2, 1])"),
            ]
        )()
