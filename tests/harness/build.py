# SPDX-License-Identifier: GPL-2.0
"""Builds ktrail, the tests' modules and the tests' programs, all under build/."""

import functools
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import debian, toolchain
from harness.architectures import AMD64
from harness.host import (
    BUILD,
    JOBS,
    ROOT,
    HarnessError,
    digest,
    locked,
    progress,
    project_files,
    run,
)
from harness.kernel import DEBUG, HOST

MODULE_SOURCES = (
    "COPYING",
    "Kbuild",
    "Kconfig",
    "Makefile",
    "include",
    "lib",
    "packaging",
    "probes",
    "src",
    "tests/fixtures",
    "tools",
)
C_FLAGS = ["-std=gnu11", "-g", "-Wall", "-Wextra", "-Werror", "-pthread", f"-I{ROOT}"]
C_FLAGS += ["-D__SANE_USERSPACE_TYPES__"]
INSTRUMENTS = ["UBSAN_SANITIZE=y", "GCOV_PROFILE=y"]

LIBRARIES_IN_DEBIAN_13 = {"msgpackc": "msgpack-c"}
# Debian 13's gcc-12 is a later release than the one that built Debian 12's kernels.
OTHER_COMPILER = "warning: the compiler differs from the one used to build the kernel"

# The guest programs that other architectures get. Some of the rest are for x86 only.
PORTABLE_PROGRAMS = """
    bad_requests bad_requests32 clock_marks context_scene end_packet marked notified numbered
    planted syscalls syscalls32
"""


def mirror(source, files, target):
    """Make `target` hold these files of `source`, touching only those that changed."""
    target.mkdir(parents=True, exist_ok=True)
    manifest = target / ".mirrored"
    before = manifest.read_text().splitlines() if manifest.exists() else []
    for stale in set(map(Path, before)) - set(files):
        (target / stale).unlink(missing_ok=True)
    for name in files:
        original, copy = source / name, target / name
        if not copy.exists() or copy.read_bytes() != original.read_bytes():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(original, copy)
    manifest.write_text("".join(f"{name}\n" for name in files))


def module_sources():
    """What the module is built from, without what a build in place left there."""
    return [
        path
        for path in project_files("*")
        if any(map(path.is_relative_to, MODULE_SOURCES)) and path.suffix not in (".o", ".cmd", ".d")
    ]


def copy_sources(target):
    mirror(ROOT, module_sources(), target)


def make_once(tree, kernel, files, build):
    """Call build(), unless it has succeeded in `tree` for this kernel and these files.

    Even a make with nothing to do takes seconds, and its 'install' would replace files that the
    guests of other jobs have open.
    """
    stamp = tree / ".built"
    with locked(tree):
        state = digest([*files, Path(__file__)], kernel.release, kernel.image.stat().st_mtime)
        if not stamp.exists() or stamp.read_text() != state:
            stamp.unlink(missing_ok=True)
            build()
            stamp.write_text(state)


def make(kernel, folder, *arguments, ignore=None):
    """Run make with the kernel's compiler and return all it printed.

    A warning raises, unless it is about a file in the folder `ignore`.
    """
    if kernel.name == HOST:
        # A kernel and a compiler that nobody has tested together may warn.
        return run("make", f"-j{JOBS}", *arguments, cwd=folder)
    settings = ["KCFLAGS=-Werror", *(INSTRUMENTS if kernel.name == DEBUG else [])]
    settings += kernel.architecture.settings
    command = kernel.command("make", f"-j{JOBS}", *settings, *arguments, cwd=folder)
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    complaints = done.stdout.replace(OTHER_COMPILER, "")
    warnings = re.findall(r".*\b(?:warning|error):", complaints, re.IGNORECASE)
    if done.returncode == 0 and all(ignore and line.startswith(str(ignore)) for line in warnings):
        return done.stdout
    if done.returncode == 0:
        # Only a compiler's warning leaves its target unbuilt. Others must come back next time.
        for built in folder.rglob("*.o"):
            built.unlink()
    raise HarnessError(f"the build in {folder} failed or warned:\n{done.stdout}")


def index_modules(kernel, stage):
    """Let modprobe find the staged modules beside the kernel's own."""
    modules = stage / "lib/modules" / kernel.release
    for own in [kernel.modules / "kernel", *kernel.modules.glob("modules.*")]:
        is_input = own.name in ("kernel", "modules.order", "modules.builtin")
        if (is_input or own.suffix == ".modinfo") and not (modules / own.name).is_symlink():
            (modules / own.name).symlink_to(own)

    # depmod reads every module of the kernel, so run it only if its answer can change.
    staged = sorted(modules.glob("extra/*.ko"))
    facts = "".join(
        f"{path.name} {run('modinfo', '-F', field, path)}"
        for path in staged
        for field in ("depends", "alias")
    )
    stamp = modules / ".indexed"
    if not stamp.exists() or stamp.read_text() != facts:
        run("depmod", "-b", stage, kernel.release)
        stamp.write_text(facts)


def stage_for_in_tree(kernel, stage):
    """All that is left to install is what the daemon's libkmod needs, and the command."""
    is_module = kernel.config["CONFIG_KTRAIL"] == "m"
    rules = ROOT / "src/modprobe.conf" if is_module else ROOT / "packaging/modprobe-built-in.conf"
    (stage / "etc/modprobe.d").mkdir(parents=True, exist_ok=True)
    shutil.copy(rules, stage / "etc/modprobe.d/ktrail.conf")
    modules = stage / "lib/modules" / kernel.release
    if not modules.exists():
        modules.mkdir(parents=True)
        (modules / "modules.order").touch()
        run("cp", *kernel.headers.glob("modules.builtin*"), modules)
        if is_module:
            (modules / "ktrail.ko").symlink_to(kernel.headers / "kernel/trace/ktrail/ktrail.ko")
        run("depmod", "-b", stage, kernel.release)
    architecture, tree = kernel.architecture, stage.with_name("command")
    if architecture is AMD64:
        command()
        return stage
    with locked(tree):
        settings = [f"-j{JOBS}", f"OUT={tree}", *architecture.settings]
        run(*toolchain.enter(architecture.root), "make", "-C", "tools", *settings)
        architecture.programs.mkdir(parents=True, exist_ok=True)
        run("cp", "--update", "--remove-destination", tree / "ktrail", architecture.programs)
    return stage


@functools.cache
def ktrail(kernel):
    """Build ktrail for `kernel` and install it. Return the DESTDIR."""
    tree = BUILD / kernel.name / "ktrail"
    stage = BUILD / kernel.name / "stage"
    if kernel.has_ktrail:
        return stage_for_in_tree(kernel, stage)

    def build():
        progress(f"Building ktrail for Linux {kernel.release}")
        copy_sources(tree)
        make(
            kernel,
            tree,
            f"KERNELDIR={kernel.headers}",
            f"DESTDIR={stage}",
            "install",
            "install-fixtures",
        )
        index_modules(kernel, stage)
        if kernel.architecture is not AMD64:
            kernel.architecture.programs.mkdir(exist_ok=True)
            shutil.copy(stage / "usr/local/bin/ktrail", kernel.architecture.programs)

    if not stage.exists():
        (tree / ".built").unlink(missing_ok=True)
    make_once(tree, kernel, module_sources(), build)
    if kernel.architecture is AMD64:
        command()
    return stage


@functools.cache
def command():
    """Build the ktrail command for the host, and so for the guests, whose PATH it is on."""
    tree, link = BUILD / "command", BUILD / "bin/ktrail"
    with locked(tree):
        run("make", f"-j{JOBS}", "-C", ROOT / "tools", f"OUT={tree}", "CFLAGS=-O2 -g -Werror")
        if not link.is_symlink():
            link.parent.mkdir(exist_ok=True)
            link.symlink_to("../command/ktrail")
    return link


@functools.cache
def checked_command():
    """The same under the sanitizers, for reading traces on the host."""
    tree = BUILD / "checked-command"
    flags = " ".join(["-O1", "-g", *sanitize(AMD64)])
    with locked(tree):
        run("make", f"-j{JOBS}", "-C", ROOT / "tools", f"OUT={tree}", f"CFLAGS={flags}")
    return tree / "ktrail"


@functools.cache
def test_module(kernel, name):
    """Build tests/guest/modules/NAME and return its module."""
    source = ROOT / "tests/guest/modules" / name
    tree = BUILD / kernel.name / "modules" / name
    files = [path for path in source.rglob("*") if path.is_file()]

    def build():
        mirror(source, [path.relative_to(source) for path in files], tree)
        symbols = BUILD / kernel.name / "ktrail/Module.symvers"
        settings = [f"M={tree}", f"KTRAIL_ROOT={ROOT}", f"KBUILD_EXTRA_SYMBOLS={symbols}"]
        make(kernel, tree, "-C", kernel.headers, *settings, "modules")

    make_once(tree, kernel, [*files, *module_sources()], build)
    (module,) = tree.glob("*.ko")
    return module


@functools.cache
def newest_header():
    return max(project_files("*.h"), key=lambda path: (ROOT / path).stat().st_mtime)


def compile_program(program, sources, flags, compiler=("gcc",)):
    """Compile `program`, unless it is newer than its sources and every header."""
    # A 32-bit program may be its 64-bit twin, included whole.
    twins = [Path(str(source).replace("32.c", ".c")) for source in sources]
    inputs = [*sources, *filter(Path.exists, twins), __file__, newest_header()]
    with locked(program):
        newest = max((ROOT / path).stat().st_mtime for path in inputs)
        if not program.exists() or program.stat().st_mtime < newest:
            run(*compiler, *C_FLAGS, "-o", program, *sources, *flags, cwd=ROOT)
    return program


def libraries(source, architecture=AMD64):
    """The linker's flags for the "Libraries:" that the first comment of `source` names."""
    lines = re.findall(r"^ \* Libraries: (.*)", source.read_text(), re.MULTILINE)
    is_13 = architecture is AMD64 and debian.host_suite() == debian.DEBIAN_13
    renamed = LIBRARIES_IN_DEBIAN_13 if is_13 else {}
    return [f"-l{renamed.get(name, name)}" for line in lines for name in line.split()]


def guest_program(source, architecture=AMD64):
    """Compile a program that guests have on their PATH."""
    gcc = [*architecture.gcc32(), "-static"] if source.stem.endswith("32") else architecture.gcc()
    program = architecture.programs / source.stem
    return compile_program(program, [source], ["-O2", *libraries(source, architecture)], gcc)


def guest_programs(architecture):
    sources = [
        source
        for source in ROOT.glob("tests/guest/programs/*.c")
        if architecture is AMD64
        or source.stem in PORTABLE_PROGRAMS.split()
        and (len(architecture.widths) > 1 or not source.stem.endswith("32"))
    ]
    with ThreadPoolExecutor(JOBS) as pool:
        list(pool.map(lambda source: guest_program(source, architecture), sources))


def for_guests(kernel):
    """Build all that a guest of `kernel` needs to boot."""
    ktrail(kernel)
    guest_programs(kernel.architecture)


def objects(folder, sources, flags, compiler):
    """Compile each of the project's `sources` into `folder`, for several programs to share."""
    return [
        compile_program(folder / f"{path.relative_to(ROOT)}.o", [path], ["-c", *flags], compiler)
        for path in sources
    ]


def sanitize(architecture):
    return [f"-fsanitize={architecture.sanitizers}", "-fno-sanitize-recover=all"]


def unit(name, architecture=AMD64, pattern="lib/**/*.c"):
    """Compile tests/unit/NAME.c with lib/, or what `pattern` matches, under the sanitizers."""
    folder = BUILD / f"unit-{architecture.name}".removesuffix("-amd64")
    flags = ["-O1", *sanitize(architecture)]
    sources = [ROOT / f"tests/unit/{name}.c", *sorted(ROOT.glob(pattern))]
    built = objects(folder, sources, flags, architecture.gcc())
    needed = libraries(sources[0], architecture)
    linker = architecture.gcc(with_libraries=bool(needed))
    return compile_program(folder / name, built, [*flags, *needed, "-lm"], linker)


def fuzzer(name, *patterns, flags=()):
    """Compile the libFuzzer target tests/unit/NAME.c with the sources that `patterns` match."""
    sources = [ROOT / f"tests/unit/{name}.c"]
    sources += [path for pattern in patterns for path in sorted(ROOT.glob(pattern))]
    flags = ["-O1", "-fsanitize=fuzzer", *sanitize(AMD64), *flags]
    built = objects(BUILD / "fuzz" / f"{name}.objects", sources, flags, ["clang"])
    return compile_program(
        BUILD / "fuzz" / name, built, [*flags, *libraries(sources[0])], ["clang"]
    )


def fuzz(program, corpus, *options):
    """Run a fuzzer from the inputs in the folder `corpus`, with libFuzzer's `options`.

    A finding raises, and its input is kept beside the fuzzer.
    """
    run(program, "-seed=1", "-timeout=30", f"-artifact_prefix={program}-", *options, corpus)
