# SPDX-License-Identifier: GPL-2.0
"""The filter compiler of 'ktrail record' gives the very bytes that lttng-tools' does."""

import os

import pytest
from test_filter import FALSE, TRUE, architecture, cases, driver, random_scene  # noqa: F401

from harness import build
from harness.host import ROOT, run

MORE = ["a->b", "+a", "- -a && ~b", "'x' == a", "010", "a < b == c", "(a) || (b)", "$ctx.a[2]"]
MISTAKES = {
    "": "1 expected a field, a number or a text",
    "a ==": "5 expected a field, a number or a text",
    "a = 1": "3 compare with ==, which also takes a text with stars",
    'a ~ "x*"': "3 compare with ==, which also takes a text with stars",
    "a + 1 > 2": "3 a filter has no arithmetic",
    "a or b": "3 join tests with && and ||",
    "(a == 1": "8 expected an operator or )",
    "a == 1)": "7 expected an operator",
    'a == "x': "6 this quote is never closed",
    'a == "x\\n"': "8 the only escapes are \\\\ and \\*",
    "a == 1.5": "6 the kernel compares only integers",
    "a == 10ms": "6 this is not a number",
    "a == 99999999999999999999": "6 the number does not fit 64 bits",
    '"x" == 1': "5 a text cannot be compared with a number",
    'a && "x"': "3 a text can only be compared",
    'a < "*x"': "3 a pattern takes only == or !=, and no second pattern",
    "a[b]": "3 expected a number",
    "$pid == 1": "1 a context is written $ctx.NAME",
    "(" * 300 + "a": "257 this is nested too deeply",
    "a" + " && 1" * 9000: "27307 the filter is too long from here on",
}


@pytest.fixture(scope="module")
def program():
    sources = ["tools/client/filter.c", "tools/command.c", "tools/text.c"]
    flags = ["-D_GNU_SOURCE", f"-I{ROOT}/include/uapi"]
    return build.fuzzer(
        "filter_text_fuzz", *sources, "lib/filter/*.c", "lib/ctf/*.c", "lib/glob.c", flags=flags
    )


def write_each(folder, texts):
    paths = [folder / str(number) for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode("latin-1"))
    return paths


def compile_each(program, folder, texts):
    environment = os.environ | {"FILTER_TEXT_PRINT": "1"}
    return run(program, "-detect_leaks=0", *write_each(folder, texts), env=environment).splitlines()


def test_same_bytes_as_lttng(driver, program, tmp_path):  # noqa: F811
    texts = [*cases(TRUE), *cases(FALSE), *MORE]
    for seed in range(200):
        expressions = random_scene(seed)[2]
        texts += [expressions.any(depth)[0] for depth in range(5)]
    ours = dict(zip(texts, compile_each(program, tmp_path, texts), strict=True))
    assert ours == {text: driver.ask("compile", text) for text in texts}


def test_a_mistake_has_its_column(program, tmp_path):
    assert compile_each(program, tmp_path, list(MISTAKES)) == list(MISTAKES.values())


def test_fuzz(program, tmp_path):
    write_each(tmp_path, [*cases(TRUE), *MORE])
    build.fuzz(program, tmp_path, "-runs=40000", "-max_len=400")
