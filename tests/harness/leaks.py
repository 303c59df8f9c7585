# SPDX-License-Identifier: GPL-2.0
"""Asks the debug kernel what ktrail has left behind."""

import re

# kmemleak reports an object that is five seconds old, and that two scans found unchanged.
SCAN = """
echo scan >/sys/kernel/debug/kmemleak; sleep 5; echo scan >/sys/kernel/debug/kmemleak
cat /sys/kernel/debug/kmemleak
"""

# Without the module, its lists no longer keep what it has forgotten within kmemleak's reach.
UNLOAD = """
pkill -KILL '^lttng' || true
for user in /sys/module/ktrail/holders/*; do [ ! -e $user ] || rmmod ${user##*/}; done
until [ ! -e /sys/module/ktrail ] || rmmod ktrail; do sleep 0.5; done
"""

# kmemleak does not follow mapped pages. A caller without a name was in a module that has gone.
ORPHANED_MAPPING = re.compile(r"^\S+ +\d+ 0x[0-9a-f]{16}\b.*", re.MULTILINE)


def can_look(machine):
    """Lockdown closes debugfs, and cannot be lifted."""
    return "[none]" in machine.run("cat /sys/kernel/security/lockdown 2>/dev/null || echo [none]")


def find(machine):
    """Unload ktrail, and describe the memory that then has no owner."""
    unreferenced = machine.run(UNLOAD + SCAN)
    return unreferenced + "\n".join(ORPHANED_MAPPING.findall(machine.run("cat /proc/vmallocinfo")))
