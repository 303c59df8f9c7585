# SPDX-License-Identifier: GPL-2.0
"""A pytest plugin that ends the run with the first file in which a test fails."""

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item, nextitem):
    result = yield
    if item.session.testsfailed and nextitem and nextitem.path != item.path:
        item.session.shouldfail = "the other files get a run of their own"
    return result
