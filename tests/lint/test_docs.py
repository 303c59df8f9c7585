# SPDX-License-Identifier: GPL-2.0
"""The links of the Markdown files lead somewhere, and the manual page is whole."""

import re

import pytest

from harness import build
from harness.host import ROOT, project_files, run


def prose(path):
    """The text of a page without its fenced code."""
    return re.sub(r"(?ms)^```.*?^```", "", path.read_text())


def anchors(path):
    """The anchors of a page's headings, as GitHub spells them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(path))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(path):
    """The targets of a page's links and images, except those with a scheme."""
    text = re.sub(r"`[^`\n]*`", "", prose(path))
    return re.findall(r"\]\((?!\w+:)([^)\s]+)\)", text)


def resolves(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", project_files("*.md"), ids=str)
def test_links(page):
    assert [link for link in links(ROOT / page) if not resolves(ROOT / page, link)] == []


def test_the_manual_page_has_every_command_and_option():
    manual = (ROOT / "tools/ktrail.1").read_text().replace("\\-", "-")
    commands = re.findall(r"(?m)^  (\w+) ", run(build.command(), "--help"))
    assert "record" in commands
    for command in commands:
        assert f".SS ktrail {command} " in manual
        for short, long in re.findall(
            r"(?m)^  (-.), (--[\w-]+)", run(build.command(), command, "-h")
        ):
            assert f'{short} ", " {long}' in manual
