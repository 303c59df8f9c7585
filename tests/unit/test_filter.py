# SPDX-License-Identifier: GPL-2.0
"""lib/filter/ runs the bytecode of lttng-tools' own compiler, through filter_driver.c."""

import os
import re
import subprocess
from random import Random
from struct import pack

import pytest
from filter_reference import Expressions, accepts, captured, places, spell
from machines import on_every_machine
from random_fields import (
    BIG,
    BYTE,
    CHAR,
    STRING,
    Encoder,
    Kind,
    Type,
    Types,
    integer,
    random_value,
    struct,
)

from harness import build
from harness.architectures import AMD64

INT, LONG = integer(32, signed=True), integer(64, signed=True)
EVENT = struct(
    one=INT,
    minus=INT,
    most=integer(32),
    address=integer(64),
    port=integer(16, order=BIG),
    comm=Type(Kind.ARRAY, count=6, element=CHAR),
    longs=Type(Kind.ARRAY, count=3, element=LONG),
    name=STRING,
    odd=STRING,
    count=BYTE,
    fds=Type(Kind.SEQUENCE, selector="count", element=struct(path=STRING, fd=INT)),
    letters=Type(Kind.SEQUENCE, selector="count", element=CHAR),
    tag=Type(Kind.ENUM, 8),
    either=Type(Kind.VARIANT, selector="tag", fields={"x": INT, "y": STRING, "z": BYTE}),
    real=Type(Kind.FLOAT, 32),
)
VALUE = {
    "one": 1,
    "minus": -1,
    "most": 2**32 - 1,
    "address": 2**64 - 4096,
    "port": 443,
    "comm": b"test\0x",
    "longs": [1, -33, 202],
    "name": b"test",
    "odd": b"\\*",
    "count": 2,
    "fds": [{"path": b"/tmp", "fd": 3}, {"path": b"", "fd": 4}],
    "letters": b"te",
    "tag": 2,
    "either": {"y": b"why"},
    "real": 0,
}

TRUE = r"""
one; minus == -1; minus != 0xffffffff; most == 0xffffffff; most != -1; address < 0
address == 0xfffffffffffff000; 18446744073709551615 == -1; (1 << 63) < 0; -1 >> 63 == 1
port == 443; tag == 2; count == 2; longs[1] == -33; longs[2] & 2; 2 > one; one == -minus
(1 && 5) == 5; (5 || 0) == 1; 1 || (1 << 64) == 0; (one & 1) && one > 0; longs[0] && -one && ~one
name == "test"; "test" == comm; name == comm; name == "te*"; name >= "te*"; name > "tes"
name < "testa"; name != "Test"; name < "\xe9"; name == "*s*"; "t*t" == comm; name == "*"
name != "t?s*t"; odd == "\\\*"; odd == "*\*"; letters == "te"; letters < name; letters == "*e"
"a" < "b"; "ab" == "a*"; "a\*b" != "*a\*b"; name == "test**"
fds[0].path == "/tmp"; fds[1].fd == 4; fds[1].path == ""; either.y == "why"; one || fds[2].fd
$ctx.pid == -7; $ctx.procname == "ab\*b"; $ctx.procname == "a*b"
"""
FALSE = r"""
!one; 0; -1 == ~0 >> 4; (1 << 64) == 0 || 1; !(1 >> minus); one > 0x7fffffffffffffff
name > "te*"; name == "tes"; name == "t*s"; comm == "test*x"; odd == "\\"
fds[2].fd || 1; !fds[2].fd; fds[4294967296].fd == 3; either.x == 0; either.x != 0
"""
FAULTS = {
    "1 || nosuch": "unknown: nosuch: there is no such field",
    "!on": "unknown: on: there is no such field",
    "fds[1].nosuch": "unknown: fds[1].nosuch: there is no such field",
    "one.two": "unknown: one.two: there is no such field",
    "$ctx.nosuch": "unknown: $ctx.nosuch: there is no such context",
    "$ctx.pid[0]": "unknown: $ctx.pid[0]: there is no such context",
    "$app.a:b": "unknown: $app.a:b: there is no such context",
    "1 || one == 1.5": "never: -: floating-point numbers are not supported",
    "real > 0": "never: real: floating-point numbers are not supported",
    "name": "never: name: a string is used as a number",
    "!name": "never: name: a string is used as a number",
    "name == 1": "never: name: a string is used as a number",
    "one == name": "never: name: a string is used as a number",
    "(one && name) == comm": "never: name: a string is used as a number",
    '"1" == one': "never: one: it is not a string",
    "longs == 1": "never: longs: it needs a subscript",
    "either": "never: either: it needs a member's name",
    "comm[0]": "never: comm[0]: it has no elements to subscript",
    "one[0]": "never: one[0]: it has no elements to subscript",
    "longs[2] || longs[3]": "never: longs[3]: the subscript is past the end",
}

ONE = "41" + pack("q", 1).hex()
NAME = b"one\0".hex()
# The code, the table of names, and why they are refused.
MALFORMED = [
    ("", "", "the code is empty, or longer than the whole"),
    (ONE + "32" * 65527 + "01", "", "it is longer than 65536 bytes"),
    (ONE, "", "the code does not end by returning its only value"),
    (ONE * 2 + "01", "", "the code does not end by returning its only value"),
    (ONE + "01" + "01", "", "code follows the end"),
    (ONE + "0c01", "", "an operator lacks an operand"),
    (ONE * 2 + "0501", "", "an opcode is unknown or out of place"),
    ("410001", "", "an instruction is cut short"),
    ("406101", "00", "an instruction is cut short"),
    (ONE + "390000" + ONE + "01", "", "a jump goes backward or out of the code"),
    (ONE + "391600" + ONE + "01", "", "a jump goes backward or out of the code"),
    (ONE + "390d00" + ONE + "01", "", "a jump lands inside an instruction"),
    (ONE + "391e00" + ONE * 2 + "0c01", "", "a jump unbalances the stack"),
    ("3bffff01", "", "a name is missing"),
    ("3bffff01", "0000" + NAME[:-2], "a name is missing"),
    ("3bffff01", "0100" + NAME, "the names do not follow the code"),
    ("3bffff01", "0000" + b"longs[0]\0".hex(), "a name holds a bracket"),
    (ONE + "01", "0000" + NAME, "a name is not used"),
    ("515601", "", "a root lacks a member"),
    ("5152020001", "0100" + NAME, "a reference is not read"),
]


def cases(text):
    return re.split(r"; |\n", text.replace(r"\xe9", "\xe9").strip())


class Driver:
    def __init__(self, process):
        self.process = process

    def ask(self, *words):
        print(*words, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, f"the driver died on {words}"
        return answer[:-1]

    def show(self, type, *values):
        self.ask("type", type.describe().hex())
        for value in values:
            self.ask("payload", Encoder().encode(type, value).hex())


@pytest.fixture
def architecture():
    return AMD64


@pytest.fixture
def driver(build_unit, architecture):
    # The compiler of lttng-tools leaks. The fuzzer looks for leaks of ours.
    environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "latin-1"}
    command = [*architecture.runner(), build_unit("filter_driver", architecture)]
    with subprocess.Popen(command, env=environment, **pipes) as process:
        driver = Driver(process)
        driver.show(EVENT, VALUE)
        yield driver
    assert process.returncode == 0


@on_every_machine
def test_meaning(driver):
    expected = dict.fromkeys(cases(TRUE), "1") | dict.fromkeys(cases(FALSE), "0") | FAULTS
    assert {text: driver.ask("filter", text) for text in expected} == expected


def test_malformed_bytecode_is_refused(driver):
    for code, table, reason in MALFORMED:
        assert driver.ask("load", len(code) // 2, code + table) == f"refused: {reason}"


@on_every_machine
def test_payload_cut_short_is_rejected(driver):
    whole = Encoder().encode(EVENT, VALUE)
    driver.show(EVENT)
    for size in (0, 3, 4, 27, 28, len(whole) - 10, len(whole)):
        driver.ask("payload", whole[:size].hex())
    assert driver.ask("filter", "one == 1") == "0011111"
    assert driver.ask("filter", 'comm == "test"') == "0000111"
    assert driver.ask("filter", 'either.y != ""') == "0000001"


def test_depth_limit(driver):
    def nested(depth):
        return "one & (" * (depth - 1) + "one" + ")" * (depth - 1)

    assert driver.ask("filter", nested(16)) == "1"
    assert driver.ask("filter", nested(17)) == "refused: operands nest more than 16 deep"
    assert driver.ask("filter", "one && (" * 100 + "one" + ")" * 100) == "1"


def test_limit_on_pending_lengths(driver):
    for count, answer in [(32, "1"), (33, "never: last: its place depends on over 32 lengths")]:
        lengths = {f"n{i}": BYTE for i in range(count)}
        lists = {f"s{i}": Type(Kind.SEQUENCE, selector=f"n{i}", element=BYTE) for i in range(count)}
        value = dict.fromkeys(lengths, 1) | dict.fromkeys(lists, [0]) | {"last": 7}
        driver.show(struct(**lengths, **lists, last=BYTE), value)
        assert driver.ask("filter", "last == 7").startswith(answer)

    in_turn = {
        name: (lengths | lists)[name] for pair in zip(lengths, lists, strict=True) for name in pair
    }
    driver.show(struct(**in_turn, last=BYTE), {name: value[name] for name in [*in_turn, "last"]})
    assert driver.ask("filter", "last == 7") == "1"


@on_every_machine
def test_endless_empty_elements_take_no_time(driver):
    empty = Type(Kind.SEQUENCE, selector="none", element=BYTE)
    many = Type(Kind.SEQUENCE, selector="count", element=empty)
    type = struct(none=BYTE, count=integer(64), many=many, last=BYTE)
    driver.show(type, {"none": 0, "count": 2**64 - 1, "many": [], "last": 7})
    assert driver.ask("filter", "last == 7") == "1"


def test_binding_does_not_grow_with_the_expression(driver):
    longest = "one" + " && 1" * 5456
    assert driver.ask("filter", longest) == "1"
    assert driver.ask("weigh", longest) == driver.ask("weigh", "one")

    subscripts = " || ".join(f"fds[{index}].fd == 4" for index in range(1400))
    assert driver.ask("filter", subscripts) == "1"
    assert driver.ask("weigh", subscripts) == driver.ask("weigh", "fds[0].fd")
    assert int(driver.ask("weigh", subscripts)) < 1024


@on_every_machine
def test_captures(driver):
    def capture(room, names):
        return driver.ask("capture", room, names)

    enum = '{"type"=>"enum", "value"=>2}'
    assert capture(99, "one minus longs name nosuch tag @procname") == (
        f'38 [1, -1, [1, -33, 202], "test", nil, {enum}, "ab*b"]'
    )
    assert capture(99, "$ctx.pid port address comm letters longs[1]") == (
        f'24 [-7, 443, {2**64 - 4096}, "test", "te", -33]'
    )
    assert capture(99, "longs[3] comm[0] real fds fds[0] either @nosuch") == f"8 [{'nil, ' * 6}nil]"

    assert capture(8, "name one one") == '8 ["test", 1, 1]'
    assert capture(7, "name one one") == "4 [nil, 1, 1]"
    assert capture(4, "one name most") == "4 [1, nil, nil]"
    assert capture(3, "one one one") == "0 nil"
    assert capture(19, " ".join(["one"] * 16)) == f"19 {[1] * 16}"

    driver.show(struct(text=STRING), *({"text": b"a" * size} for size in (31, 32, 4093)))
    assert capture(4096, "text") == f'33 ["{"a" * 31}"]|36 ["{"a" * 32}"]|2 [nil]'


def random_scene(seed):
    random = Random(seed)
    type = Types(random).struct(random.randint(1, 8), depth=3)
    values = [random_value(random, type) for _ in range(8)]
    return type, values, Expressions(random, type, values)


def check_random_scenes(driver, seeds):
    answers = ""
    for seed in seeds:
        type, values, expressions = random_scene(seed)
        driver.show(type, *values)

        for depth in [0, 1, 2, 3, 4] * 5:
            expression = expressions.any(depth)
            expected = "".join(str(int(accepts(expression, value))) for value in values)
            assert driver.ask("filter", expression[0]) == expected, (seed, expression[0])
            answers += expected

        for path, part in places(type):
            # A capture cannot name a member of an element.
            if "]." not in spell(path):
                got = driver.ask("capture", 4096, spell(path)).split("|")
                expected = [f"[{captured(value, path, part)}]" for value in values]
                assert [text.split(" ", 1)[1] for text in got] == expected, (seed, path)
    assert 0.25 < answers.count("1") / len(answers) < 0.75


@on_every_machine
def test_random_filters_and_captures(driver):
    check_random_scenes(driver, range(300))


@pytest.mark.slow
def test_more_random_filters_and_captures(driver):
    check_random_scenes(driver, range(300, 2500))


@pytest.mark.parametrize(
    "length",
    ["-runs=40000", pytest.param("-max_total_time=120", marks=pytest.mark.slow)],
    ids=["short", "long"],
)
def test_fuzzer_finds_nothing(driver, tmp_path, length):
    scenes = [(EVENT, VALUE, text) for text in [*cases(TRUE), *FAULTS]]
    for type, values, expressions in map(random_scene, range(100)):
        scenes.append((type, values[0], expressions.any(2)[0]))
        scenes += [(type, values[0], spell(path)) for path, _ in list(places(type))[-1:]]

    for index, (type, value, text) in enumerate(scenes):
        description, payload = type.describe(), Encoder().encode(type, value)
        code_size, bytecode = driver.ask("compile", text).split()
        sizes = pack("3H", len(description), len(payload), int(code_size))
        (tmp_path / str(index)).write_bytes(sizes + description + payload + bytes.fromhex(bytecode))

    fuzzer = build.fuzzer("filter_fuzz", "lib/filter/*.c", "lib/ctf/*.c", "lib/glob.c")
    build.fuzz(fuzzer, tmp_path, length)
