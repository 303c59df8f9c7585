# SPDX-License-Identifier: GPL-2.0
"""Unpacks packages of any Debian release into a folder, without installing them."""

import contextlib
import platform
import re
import tempfile
import time
from pathlib import Path

from harness.host import CACHE, HarnessError, locked, run

DEBIAN_12, DEBIAN_13 = "bookworm", "trixie"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
INDEX_LIFETIME = 3600


def host_suite():
    return platform.freedesktop_os_release().get("VERSION_CODENAME")


def sources(suite, architecture="amd64"):
    """apt's source lines for `suite`, on the mirrors that the host uses."""
    listing = run(
        "apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"
    )
    mirrors = {}
    for line in listing.splitlines():
        release, _, uri = line.partition(" ")
        mirrors.setdefault(release, []).append(uri)
    host = host_suite()
    if host not in mirrors:
        raise HarnessError(f"apt has no source for Debian {host}")

    # Other vendors name their suites after Debian's, but not their archives.
    main = min(mirrors[host], key=lambda uri: not re.search(r"/debian(\.list)?/?$", uri))
    lines = [f"{main} {suite}"]
    if suite == DEBIAN_12:
        lines += [f"{uri} {suite}-security" for uri in mirrors.get(f"{host}-security", [])[:1]]
    return "".join(f"deb [arch={architecture} signed-by={KEYRING}] {line} main\n" for line in lines)


class Archive:
    """One release of Debian, seen through an apt state in which nothing is installed."""

    def __init__(self, state, architecture):
        settings = {
            "Dir::State": state,
            "Dir::State::Status": "/dev/null",
            "Dir::Cache": state,
            "Dir::Cache::pkgcache": "pkgcache.bin",
            "Dir::Etc::SourceList": state / "sources.list",
            "Dir::Etc::SourceParts": "/dev/null",
            "Dir::Etc::PreferencesParts": "/dev/null",
            "Acquire::Languages": "none",
            "Acquire::Retries": 3,
            "APT::Architecture": architecture,
            "APT::Architectures::": architecture,
            "APT::Default-Release": "",
            "APT::Install-Recommends": "false",
            "Debug::NoLocking": "true",
        }
        self.options = [f"-o{name}={value}" for name, value in settings.items()]

    def update(self):
        run("apt-get", *self.options, "--error-on=any", "update")

    def depends(self, package, prefix):
        """The direct dependencies of `package` whose names start with `prefix`."""
        listing = run("apt-cache", *self.options, "depends", package, env={"LC_ALL": "C"})
        return re.findall(rf"Depends: ({prefix}\S*)", listing)

    def version(self, package):
        listing = run("apt-cache", *self.options, "--no-all-versions", "show", package)
        return re.search(r"^Version: (.*)", listing, re.MULTILINE)[1]

    def closure(self, packages):
        """`packages` and all that they need."""
        plan = run("apt-get", *self.options, "--simulate", "install", *packages)
        return re.findall(r"^Inst (\S+)", plan, re.MULTILINE)

    def unpack(self, packages, root):
        """Unpack into `root`, whose /usr is merged as in an installed system."""
        for name in ("bin", "sbin", "lib", "lib64"):
            (root / "usr" / name).mkdir(parents=True, exist_ok=True)
            if not (root / name).is_symlink():
                (root / name).symlink_to(f"usr/{name}")
        extract = 'dpkg-deb --fsys-tarfile "$0" | tar -x --keep-directory-symlink -C "$1"'
        with tempfile.TemporaryDirectory(dir=CACHE) as downloads:
            run("apt-get", *self.options, "download", *packages, cwd=downloads)
            for package in sorted(Path(downloads).glob("*.deb")):
                run("bash", "-o", "pipefail", "-c", extract, package, root)


@contextlib.contextmanager
def archive(suite, architecture="amd64"):
    """Give the Archive of `suite`, with a fresh index."""
    state = CACHE / "apt" / f"{suite}-{architecture}".removesuffix("-amd64")
    with locked(state):
        (state / "lists/partial").mkdir(parents=True, exist_ok=True)
        opened = Archive(state, architecture)
        updated = state / "updated"
        if not updated.exists() or time.time() - updated.stat().st_mtime > INDEX_LIFETIME:
            (state / "sources.list").write_text(sources(suite, architecture))
            opened.update()
            updated.touch()
        yield opened
