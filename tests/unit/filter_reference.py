# SPDX-License-Identifier: GPL-2.0
"""Random filters, and what docs/filters.md says they mean, worked out on trees and values.

An expression is a pair: its text, and a function from a payload's value to its own.
"""

import operator
import re

from random_fields import LETTERS, LISTS, NUMBERS, Kind

COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
WILDCARD = None


class Absent(Exception):
    """There is no value, so the whole filter is false."""


def signed(number):
    return (number + 2**63) % 2**64 - 2**63


def shift(a, count, direction):
    if not 0 <= count < 64:
        raise Absent
    return direction(a % 2**64, count)


BITWISE = {
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda a, b: shift(a, b, operator.lshift),
    ">>": lambda a, b: shift(a, b, operator.rshift),
}
UNARY = {"-": operator.neg, "~": operator.invert, "!": operator.not_, "+": operator.pos}


def places(type, path=()):
    """Every (path, type) inside `type`. A path holds names and subscripts."""
    while type.kind == Kind.OPTIONAL:
        type = type.element
    if path:
        yield path, type
    for name, part in type.fields.items():
        yield from places(part, (*path, name))
    if type.kind in LISTS and not type.is_text:
        for index in range(type.count or 3):
            yield from places(type.element, (*path, index))


def spell(path):
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)[1:]


def fetch(value, path, type):
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        raise Absent from None
    if value is None:
        raise Absent
    if type.is_text:
        return value.split(b"\0")[0]
    return int(value != 0) if type.kind == Kind.BOOL else value


def order(a, b):
    """Compare two lists of bytes, either of which may end in a wildcard."""
    for x, y in zip([*a, 0], [*b, 0], strict=False):
        if WILDCARD in (x, y):
            return 0
        if x != y:
            return x - y
    return 0


def spell_text(items):
    special = {WILDCARD: "*", ord("*"): r"\*", ord("\\"): r"\\"}
    return '"' + "".join(special.get(item) or chr(item) for item in items) + '"'


class Expressions:
    def __init__(self, random, payload, values):
        self.random, self.values = random, values
        self.numbers = [("$ctx.pid", lambda _: -7)]
        self.texts = [("$ctx.procname", lambda _: b"ab*b")]
        for path, type in places(payload):
            # lttng-tools drops the second of two subscripts in a row.
            if "][" in spell(path):
                continue
            if type.is_text:
                self.texts.append((spell(path), lambda v, p=path, t=type: fetch(v, p, t)))
            elif type.kind in NUMBERS:
                self.numbers.append((spell(path), lambda v, p=path, t=type: signed(fetch(v, p, t))))

    def sample(self, expression, otherwise):
        try:
            return expression[1](self.random.choice(self.values))
        except Absent:
            return otherwise

    def literal(self, near=0):
        choices = [near, near, near - 1, near + 1, self.random.randint(-2, 65), 2**63, 2**63 - 1]
        number = signed(self.random.choice(choices))
        return self.random.choice([str(number), hex(number % 2**64)]), lambda _: number

    def text_comparison(self):
        random = self.random
        field = random.choice(self.texts)
        name, compare = random.choice(list(COMPARISONS.items()))
        items = list(self.sample(field, b"ab"))
        items[random.randrange(5) :] = random.choices(LETTERS, k=random.randrange(2))
        form = random.choice(["field", "string", "prefix", "glob"])

        if form == "glob" and items:
            items.insert(random.randrange(len(items)), WILDCARD)
            items += [WILDCARD] * random.randrange(2)
            pattern = b"".join(b".*" if i is WILDCARD else re.escape(bytes([i])) for i in items)
            name = random.choice(["==", "!="])
            sides = random.sample([field[0], spell_text(items)], 2)
            return f" {name} ".join(
                sides
            ), lambda v: bool(re.fullmatch(pattern, field[1](v))) == (name == "==")

        items += [WILDCARD] * (form == "prefix")
        other = (
            random.choice(self.texts) if form == "field" else (spell_text(items), lambda _: items)
        )
        (a_text, a), (b_text, b) = random.sample([field, other], 2)
        return f"{a_text} {name} {b_text}", lambda v: compare(order(a(v), b(v)), 0)

    def binary(self, left, operators, right):
        name, apply = self.random.choice(list(operators.items()))
        return f"({left[0]}) {name} ({right[0]})", lambda v: signed(apply(left[1](v), right[1](v)))

    def field_comparison(self):
        field = self.random.choice(self.numbers)
        if self.random.random() < 0.2:
            field = self.binary(field, {"&": operator.and_}, self.literal(6))
        return self.binary(field, COMPARISONS, self.literal(self.sample(field, 0)))

    def any(self, depth):
        random = self.random
        if depth == 0 or random.random() < 0.2:
            leaves = [self.literal, self.text_comparison, lambda: random.choice(self.numbers)]
            return random.choice([*leaves, self.field_comparison, self.field_comparison])()

        form = random.choice(["&&", "&&", "||", "||", "unary", "bitwise", "comparison"])
        (a_text, a), (b_text, b) = left, right = self.any(depth - 1), self.any(depth - 1)
        if form == "&&":
            return f"({a_text}) && ({b_text})", lambda v: a(v) and b(v)
        if form == "||":
            return f"({a_text}) || ({b_text})", lambda v: 1 if a(v) else b(v)
        if form == "unary":
            name = random.choice([*UNARY, "!"])
            return f"{name}({a_text})", lambda v: signed(UNARY[name](int(a(v))))
        return self.binary(left, BITWISE if form == "bitwise" else COMPARISONS, right)


def accepts(expression, value):
    try:
        return expression[1](value) != 0
    except Absent:
        return False


def show(type, value):
    """A captured value, as msgpack-c prints it."""
    if type.is_text:
        return '"' + value.decode("latin-1") + '"'
    if type.kind == Kind.ENUM:
        return f'{{"type"=>"enum", "value"=>{value}}}'
    if type.kind in NUMBERS:
        return str(int(value != 0) if type.kind == Kind.BOOL else value)
    if type.kind in LISTS and type.element.kind in (*NUMBERS, Kind.STRING):
        return "[" + ", ".join(show(type.element, element) for element in value) + "]"
    return "nil"


def captured(value, path, type):
    try:
        return show(type, fetch(value, path, type))
    except Absent:
        return "nil"
