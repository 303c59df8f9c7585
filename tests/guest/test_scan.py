# SPDX-License-Identifier: GPL-2.0
"""How scan.sh finds the classes that do not build, on a unit that needs no kernel."""

import pytest

from harness.host import ROOT, run

pytestmark = pytest.mark.one_kernel

COMPILED = "probes/tracepoints/compiled"
PREAMBLE = """
#ifndef TP_SCANNING
#define TP_SCAN_MARK(class)
#endif
struct hidden;
void exported(void *), unexported(void *);
void impossible(void) __attribute__((error("not optimised away")));
"""
SOUND = "exported(p);"
FAULTS = {
    "private_type": "exported(p->member);",
    "undeclared": "exported(nowhere);",
    "fails_late": "impossible();",
    "needs_symbol": "unexported(p);",
}
MANNERS = [
    "gcc",
    "gcc -fdiagnostics-color=always",
    "gcc -fdiagnostics-format=json",
    "gcc -fmax-errors=1 -Werror",
    "clang -Werror",
    "clang -fcolor-diagnostics -ferror-limit=1",
    "clang -fdiagnostics-format=msvc",
    "clang -fno-show-source-location",
]


def scan(folder, compiler, classes, rest=""):
    """Scan a unit of these {class: body}. Return the kept, and the reason for each other."""
    text = PREAMBLE + rest
    for name, body in classes.items():
        text += f"""
            #ifndef TP_DROP_{name}
            TP_SCAN_MARK({name}) void tp_probe_{name}(struct hidden *p) {{ {body} }}
            #endif
        """
    (folder / COMPILED).mkdir(parents=True)
    (folder / COMPILED / "made.c").write_text(text)
    (folder / COMPILED / "unit.h").touch()
    (folder / "symvers").write_text("0x0\texported\tvmlinux\tEXPORT_SYMBOL\n")
    command = [*compiler.split(), "-O2", "-Wall", "-fno-pic", "-I."]
    run("sh", ROOT / COMPILED / "scan.sh", "made", "./made.c", "symvers", *command, cwd=folder)
    run(*command, "-c", "made.c", cwd=folder)

    lines = [line.split(" ", 2) for line in (folder / "made.report").read_text().splitlines()]
    kept = {line[1] for line in lines if line[0] == "kept"}
    return kept, {line[1]: line[2] for line in lines if line[0] == "dropped"}


@pytest.mark.parametrize("compiler", MANNERS)
def test_only_the_faulty_classes_drop(tmp_path, compiler):
    sound = dict.fromkeys(("a", "g", "private", "q", "z"), SOUND)
    kept, reasons = scan(tmp_path, compiler, sound | FAULTS)
    assert (kept, set(reasons)) == (set(sound), set(FAULTS))
    assert reasons["needs_symbol"] == "unexported is not exported"
    for name, culprit in ("private_type", "struct hidden"), ("fails_late", "optimised away"):
        log = tmp_path / reasons[name].removeprefix("does not compile: see ")
        assert culprit in log.read_text() and "nowhere" not in log.read_text()


@pytest.mark.parametrize("fault", ["int broken = nowhere;", "void f(void) { impossible(); }"])
def test_a_fault_outside_the_classes_drops_the_unit(tmp_path, fault):
    kept, reasons = scan(tmp_path, "gcc", {"a": SOUND, **FAULTS}, fault)
    assert (kept, reasons) == (set(), {"*": "does not compile: see made.log"})
    assert "made.c" in (tmp_path / "made.log").read_text()


def test_a_missing_header_drops_the_unit(tmp_path):
    kept, reasons = scan(tmp_path, "gcc", {"a": SOUND}, "#include <absent.h>")
    assert (kept, set(reasons)) == (set(), {"*"})
    assert "absent.h" in (tmp_path / "made.log").read_text()


def test_of_two_classes_that_clash_one_stays(tmp_path):
    clash = {"a": "extern int twice(void);", "b": SOUND, "c": "extern char twice(void);"}
    kept, reasons = scan(tmp_path, "gcc", clash)
    assert (kept, set(reasons)) == ({"a", "b"}, {"c"})
