# SPDX-License-Identifier: GPL-2.0
"""The core guest tests: all that KERNEL=arm64 runs."""

# By file in tests/guest, less the prefix "test_". None stands for the whole file.
NAMES = {
    "on_arm64.py": None,
    "test_events_build.py": "only_the_expected_classes_drop",
    "test_recording.py": """
        recorded_plus_discarded_is_all time_after_idle_gaps ids_beyond_a_compact_header
    """,
    "test_events_core.py": """
        life_of_a_process fork_into_a_pid_namespace a_shortened_name_leaves_nothing_behind
        signals timers the_busiest_events_have_lttngs_fields_and_no_more
    """,
    "test_events_modules.py": "every_kind_of_field",
    "test_syscalls.py": """
        socket_addresses exec_arguments sigreturn_keeps_its_name exec_exit_matches_its_entry
        numbers_agree_with_strace paths_agree_with_strace
    """,
    "test_snapshots.py": "snapshots_while_recording_goes_on the_end_packet_stays_last",
    "test_streaming.py": "several_sessions_to_one_relay live",
    "test_filters.py": "every_source_is_filtered",
    "test_contexts.py": "filters_see_every_context perf_counters_count_on_across_hotplug",
    "test_probes.py": """
        counts_addresses_and_callers contexts_describe_the_probed_site
        a_probe_on_the_tracers_clock_does_not_recurse
    """,
    "test_requests.py": "bad_requests",
    "test_statedump.py": "processes",
    "test_triggers.py": "filters_and_captures",
    "test_crash.py": "sysrq_under_load",
}

# Those of tests/guest/programs that they run. Some of the others are for x86 only.
PROGRAMS = """
    bad_requests bad_requests32 clock_marks context_scene end_packet marked notified numbered
    syscalls syscalls32
"""


def tests():
    """As pytest's arguments."""
    found = []
    for file, names in NAMES.items():
        path = f"tests/guest/{file}"
        found += [f"{path}::test_{name}" for name in names.split()] if names else [path]
    return found
