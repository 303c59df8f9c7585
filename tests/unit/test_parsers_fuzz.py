# SPDX-License-Identifier: GPL-2.0
"""Fuzzes the readers of BTF, build ids, symbols, tracefs's lines and the newer patterns."""

from harness import build
from harness.host import run

TYPES = """
enum colour { RED = -1, GREEN };
struct node { int a; union { long b; }; struct node *next; struct { char a; } inner;
    char text[8]; unsigned bits : 3; };
enum colour paint(const struct node *node, const char *name, enum colour colour) { return 0; }
"""

TEXTS = [
    "func:ext4:read*(file->f_flags, name:ustring)",
    "func_exit_vfs_read",
    "sample:cpu-clock@1kHz",
    "r16:kprobes/done vfs_read ret=$retval",
    "\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:0;",
]

SYMBOLS = [
    "\n/* ktrail-note symbols 1 ext4;10 20 first;-8 4 second */\n/* ktrail-note gone 9 ext4 */",
    '\x1e{"ktrail":{"note":"symbols 1 vmlinux;10 20 first"}}',
    "ktrail-symbols 1\n10 20 main\n",
]


def seeded(folder, seeds):
    folder.mkdir()
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed if isinstance(seed, bytes) else seed.encode())
    return folder


def test_btf(tmp_path):
    source, compiled, types = (tmp_path / name for name in ("types.c", "types.o", "types.btf"))
    source.write_text(TYPES)
    run("gcc", "-gbtf", "-c", "-o", compiled, source)
    run("objcopy", f"--dump-section=.BTF={types}", compiled)
    corpus = seeded(tmp_path / "corpus", [types.read_bytes()])
    build.fuzz(build.fuzzer("btf_fuzz", "lib/btf/*.c"), corpus, "-runs=300000")


def test_build_ids_lines_and_patterns(tmp_path):
    with open("/bin/true", "rb") as program:
        corpus = seeded(tmp_path / "corpus", [*TEXTS, program.read(1024)])
    sources = ["lib/*pattern.c", "lib/glob.c", "lib/build_id.c", "lib/format/tracefs.c"]
    build.fuzz(build.fuzzer("small_parsers_fuzz", *sources), corpus, "-runs=200000")


def test_symbols(tmp_path):
    flags = [*run("pkg-config", "--cflags", "glib-2.0").split(), f"-I{build.ROOT}/include/uapi"]
    fuzzer = build.fuzzer("symbols_fuzz", "tools/read/notes.c", "tools/read/symbols.c", flags=flags)
    build.fuzz(fuzzer, seeded(tmp_path / "corpus", SYMBOLS), "-runs=100000")
