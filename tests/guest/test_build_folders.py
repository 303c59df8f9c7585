# SPDX-License-Identifier: GPL-2.0
"""Where the source, the kernel, the output and the staged tree may lie."""

import os
import shutil
import subprocess

import pytest

from harness import build
from harness import kernel as kernels
from harness.host import BUILD, JOBS, run

pytestmark = pytest.mark.one_kernel

UNFIT = [" ", "\t", *":%#$'\"`\\();&|<>*?["]
# Arguments: a folder, and the command that is to find it read-only.
READ_ONLY = 'mount --bind -o ro "$1" "$1"; shift; exec "$@"'


def refusal(kernel, folder, *arguments):
    """What a make that must fail says."""
    command = kernel.command("make", f"KERNELDIR={kernel.headers}", *arguments, cwd=folder)
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode, done.stdout
    return done.stdout


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def for_make(path):
    return str(path).replace("$", "$$")


def fresh(kernel, name):
    """A copy of the source, in a folder of its own that the kernel's compiler can see."""
    folder = BUILD / kernel.name / name
    shutil.rmtree(folder, ignore_errors=True)
    build.copy_sources(folder / "ktrail")
    return folder / "ktrail"


@pytest.fixture(scope="module")
def tree(kernel):
    return fresh(kernel, "folders")


@pytest.mark.parametrize("character", UNFIT)
def test_a_path_that_kbuild_cannot_take_is_named(kernel, tree, character):
    odd = tree.parent / f"my{character}work"
    shutil.copytree(tree, odd / "ktrail")
    (tree.parent / "link").unlink(missing_ok=True)
    (tree.parent / "link").symlink_to(odd)
    cause = "white space" if character.isspace() else f"the character {character}"
    before = files(tree.parent)

    def says(what, path, folder, *arguments):
        assert f"{what} is {path}, and kbuild cannot take a path with {cause}" in refusal(
            kernel, folder, *arguments
        )

    says("ktrail's source", odd / "ktrail", odd / "ktrail")
    says("MO", odd, tree, f"MO={for_make(odd)}")
    says("MO", odd, tree, f"MO={for_make(odd)}", "clean")
    says("KERNELDIR", odd, tree, f"KERNELDIR={for_make(odd)}")
    says("KERNELDIR", odd, tree, "KERNELDIR=../link")
    says("O", odd, tree, f"O={for_make(odd)}")
    says("INSTALL_MOD_PATH", odd, tree, f"INSTALL_MOD_PATH={for_make(odd)}", "modules_install")
    assert files(tree.parent) == before
    shutil.rmtree(odd)


def test_a_comma_is_named_where_kbuild_cannot_take_it():
    kernel = kernels.get("6.1")
    assert "a path with a comma" in refusal(kernel, fresh(kernel, "this,that"))


def test_the_command_refuses_an_output_folder_that_make_would_split(tree, tmp_path):
    (tmp_path / "my").mkdir()
    command = ["make", "-C", tree / "tools", f"OUT={tmp_path}/my work", "clean"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "white space" in done.stderr and (tmp_path / "my").exists()


def test_a_kbuild_without_output_folders_is_named(tree):
    kernel = kernels.get("6.1")
    before = files(tree.parent)
    for target in "all", "install":
        assert "kbuild has no MO=" in refusal(kernel, tree, "MO=../out", "DESTDIR=../stage", target)
    assert "No module is built in" in refusal(kernel, tree, "MO=../out", "modules_install")
    assert files(tree.parent) == before


def test_an_output_folder_needs_a_clean_source(kernel):
    """Make would take what it finds in the source for up to date, whichever kernel it is for."""
    tree = fresh(kernel, "unclean")
    (tree / "generated").mkdir()
    assert "Run 'make clean'" in refusal(kernel, tree, "MO=../out")


def test_clean_spares_a_folder_that_was_not_built_in(tree, tmp_path):
    (tmp_path / "precious.o").touch()
    run("make", f"MO={tmp_path}", "clean", cwd=tree)
    assert files(tmp_path) == {"precious.o"}


@pytest.mark.slow
def test_a_read_only_source_with_an_output_folder():
    kernel = kernels.get("testing")
    tree = fresh(kernel, "read-only")
    output, stage = tree.parent / "out", tree.parent / "stage"
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]

    def make(*arguments):
        words = ["make", f"-j{JOBS}", f"KERNELDIR={kernel.headers}", "KCFLAGS=-Werror", *arguments]
        return run(*unshare, "sh", "-ec", READ_ONLY, "sh", tree, *kernel.command(*words, cwd=tree))

    said = make("MO=../out", "DESTDIR=../stage", "install", "install-fixtures")
    usual = build.ktrail(kernel)
    summary = BUILD / kernel.name / "ktrail/generated/tracepoints/summary"
    assert summary.read_text() in said
    index = f"lib/modules/{kernel.release}/"
    assert files(stage) == {
        name for name in files(usual) if "/extra/" in name or not name.startswith(index)
    }
    module = stage / index / "extra/ktrail.ko"
    assert run("modinfo", "-F", "vermagic", module).split()[0] == kernel.release
    assert "ktrail" in run(*kernel.command(stage / "usr/local/bin/ktrail", "--version", cwd=tree))

    built = (output / "ktrail.ko").stat().st_mtime_ns
    make(f"MO={output}")
    make(f"KBUILD_EXTMOD_OUTPUT={output}")
    assert (output / "ktrail.ko").stat().st_mtime_ns == built

    alone = tree.parent / "alone"
    # The compiler's chroot has neither Debian's signing key nor xz.
    plain = ["CONFIG_MODULE_SIG_ALL=", "CONFIG_MODULE_COMPRESS_ALL=", "DEPMOD=true"]
    make("MO=../out", f"INSTALL_MOD_PATH={alone}", *plain, "modules_install")
    assert list(alone.rglob("ktrail.ko"))

    make("MO=../out", "DESTDIR=../stage", "uninstall")
    assert not files(stage)
    (output / "notes").touch()
    make("MO=../out", "clean")
    assert files(output) == {"notes", "Makefile", ".gitignore"}
