# SPDX-License-Identifier: GPL-2.0
"""Which tests run on which kernel, and why.

A list maps a file of tests/guest to its tests, both without the prefix "test_", or to ALL.
"""

from pathlib import Path

from harness import in_tree, kernel
from harness.host import JOBS, ROOT
from harness.runner import Job

# Stands in a kernel's place for the tests that boot none.
NO_KERNEL = "none"
ALL = None

# These build and install ktrail in a Debian system of their own, and boot no kernel of ours.
PACKAGING = dict.fromkeys(["other_kernels", "packages"], ALL)

EVERYTHING = {
    name: ALL
    for path in sorted(ROOT.glob("tests/guest/test_*.py"))
    if (name := path.stem.removeprefix("test_")) not in PACKAGING
}

# One test or a few of each source and of each way out of the ring.
CORE = {
    "events_build": "only_the_expected_classes_drop",
    "recording": "recorded_plus_discarded_is_all time_after_idle_gaps ids_beyond_a_compact_header",
    "events_core": """
        life_of_a_process fork_into_a_pid_namespace a_shortened_name_leaves_nothing_behind
        signals timers the_busiest_events_have_lttngs_fields_and_no_more
    """,
    "events_modules": "every_kind_of_field",
    "syscalls": """
        socket_addresses exec_arguments sigreturn_keeps_its_name exec_exit_matches_its_entry
        numbers_agree_with_strace paths_agree_with_strace
    """,
    "snapshots": "snapshots_while_recording_goes_on the_end_packet_stays_last",
    "streaming": "several_sessions_to_one_relay live",
    "filters": "every_source_is_filtered",
    "contexts": "filters_see_every_context perf_counters_count_on_across_hotplug",
    "probes": """
        counts_addresses_and_callers contexts_describe_the_probed_site
        a_probe_on_the_tracers_clock_does_not_recurse
    """,
    "requests": "bad_requests",
    "statedump": "processes",
    "triggers": "filters_and_captures",
    "crash": "sysrq_under_load",
    "record": "follows_the_whole_family_and_no_stranger",
}

# All for which the module's compatibility layer asks the kernel's headers, or that reads the
# kernel's own structures.
BY_RELEASE = {
    # Which events exist, their fields, and how one finds its module.
    "events_build": ALL,
    "events_catalogue": ALL,
    "events_core": ALL,
    "events_modules": ALL,
    "events_subsystems": ALL,
    # What perf does with its buffers.
    "run_time": ALL,
    "fallback": ALL,
    # The table of calls, and whether their probes may fault or be preempted.
    "syscalls": ALL,
    "hangs": ALL,
    # Kprobes, the pool of return probes, and uprobes.
    "probes": ALL,
    # Fprobes, BTF, tracefs's formats, the kernel's symbols, mappings and cgroups.
    **dict.fromkeys(["functions", "tracefs", "latency", "stacks", "cgroups"], ALL),
    "memory": "cpus_that_are_only_possible_take_little",
    # New tasks, and the scheduler's and the block layer's events as the reports read them.
    "record": "follows_the_whole_family_and_no_stranger follows_a_running_process",
    "report": ALL,
    # Tasks, files, namespaces, interrupts and stacks.
    "statedump": ALL,
    "contexts": ALL,
    # Splice into a file and a socket, mmap, and waking the reader.
    "recording": "recorded_plus_discarded_is_all writers_that_interrupt_each_other",
    "streaming": "several_sessions_to_one_relay",
    "requests": "bad_requests unloads_once_the_daemon_has_gone",
    # CPU hotplug, and the layout of a dump.
    "cpus": "cpus_that_are_plugged_in hotplug_while_sessions_come_and_go",
    "crash": "sysrq_under_load",
    # Mapping reserved memory, and hearing of a panic.
    "black_box": ALL,
}

# Spinlocks sleep there, interrupts are threads, and a probe can be preempted.
REAL_TIME = CORE | {
    "storm": ALL,
    "black_box": ALL,
    "permanent": ALL,
    "killed": ALL,
    "hangs": ALL,
    "recording": ALL,
    "contexts": ALL,
    "events_core": ALL,
    "run_time": ALL,
    "report": ALL,
    "probes": f"{CORE['probes']} programs_and_markers",
    **dict.fromkeys(["functions", "tracefs", "latency", "stacks"], ALL),
    "syscalls": f"""
        {CORE["syscalls"]} strings_that_are_not_paged_in a_path_in_a_page_that_is_not_there_yet
        no_thread_takes_anothers_call_number
    """,
}

# What only KASAN, lockdep, kmemleak and fault injection can judge: the lives of objects, the
# order of locks, hotplug, misuse, allocations that fail, and stale bytes.
LONG_ON_DEBUG = {
    "storm": "storm[600]",
    "privacy": "no_stale_byte_is_exposed",
    "allocations": ALL,
    "killed": ALL,
    "misuse": "random_requests[2-10000]",
}
SHORT_ON_DEBUG = {
    "requests": ALL,
    "hangs": ALL,
    "run_time": ALL,
    "fallback": "module_leaves_while_its_event_fires unloading_takes_off_the_probes_that_linger",
    "cpus": "hotplug_while_sessions_come_and_go",
    "probes": "a_probe_whose_module_has_gone_does_not_end_its_session",
    "functions": """
        each_call_once_whatever_the_rules without_a_prototype_there_are_no_arguments
        missed_calls_are_counted a_module_comes_goes_and_returns
        a_session_ends_while_threads_are_inside a_function_on_the_tracers_path_does_not_recurse
    """,
    "tracefs": ALL,
    "latency": "a_long_wait_names_who_ran_before slow_system_calls",
    "stacks": """
        a_library_loaded_later_in_a_container_that_is_gone each_cpu_is_sampled_across_hotplug
        a_module_and_a_field_that_holds_a_function a_recorder_is_killed_while_it_samples
    """,
    "cgroups": "events_carry_ids_that_the_trace_maps_to_paths show_and_report_name_the_container",
    "black_box": "an_unbroken_run_up_to_the_last_event[panic] unloading_frees_the_memory",
    "permanent": ALL,
    "clock": "sessions_pin_a_clock_and_outlive_it",
    "record": """
        follows_the_whole_family_and_no_stranger follows_a_running_process
        a_killed_recorder_leaves_nothing_in_the_kernel mistakes_are_refused_before_the_command_runs
    """,
    "boot": "the_module_unloads_under_a_session_of_run_time_events",
    "syscalls": "a_path_in_a_page_that_is_not_there_yet",
    # These also take every kind of field through the formats and the filters, under KASAN.
    "events_modules": """
        every_kind_of_field module_comes_goes_and_returns module_leaves_while_its_event_fires
    """,
    "module_events": """
        every_kind_of_field a_mistake_costs_only_its_hit refusals module_comes_goes_and_returns
    """,
    "filters": "every_source_is_filtered",
    "triggers": "filters_and_captures",
    "events_subsystems": "block_requests",
    "names": "what_matches_nothing_is_logged_with_the_nearest_name",
}

ELSEWHERE = {"on_others": ALL} | CORE
ON_ARM = "calls_that_arm_passes_in_its_own_way interrupts_and_cpus the_black_box_in_a_device_tree"
# For what is slow to boot, and brings little that the others have not shown.
BRIEFLY = {
    "on_others": ALL,
    "recording": "recorded_plus_discarded_is_all",
    "snapshots": "snapshots_while_recording_goes_on",
}
BUILT_IN = """
    it_records_before_the_initramfs_and_the_drivers a_stack_leaves_out_the_tracer
    a_dump_has_the_later_host_name
"""

# The slowest come first, so that no long job is left to run by itself at the end.
LISTS = {
    kernel.DEBUG: LONG_ON_DEBUG | SHORT_ON_DEBUG,
    # The reference. Only here do the tests run that are marked slow or one_kernel.
    kernel.DEFAULT: EVERYTHING,
    # The newest kernel, and the only one with lttng-tools 2.16, CTF 2 and maps.
    "testing": EVERYTHING,
    # The oldest kernel and compiler.
    "5.10": BY_RELEASE,
    # It has some of the newer interfaces and not others, and Debian 13's lttng-tools.
    "6.12": BY_RELEASE | {"daemon": ALL},
    "6.1-rt": REAL_TIME,
    # The same source as 6.12, with other options and so with other events.
    "6.12-cloud": CORE | {"events_catalogue": ALL},
    # Other registers, system calls and atomics.
    "arm64": ELSEWHERE
    | {
        "on_arm": f"""
            {ON_ARM} a_kernel_whose_atomics_take_locks_is_refused user_stacks_get_names
            an_exec_into_the_other_width_is_no_other_call
        """,
        "functions": "members_and_strings filters_on_the_result_and_the_duration",
    },
    # Words of 32 bits.
    "armhf": ELSEWHERE
    | {
        "storm": "storm[60]",
        # Not the last, since LTTng's fields are listed with the widths of x86-64.
        "events_core": CORE["events_core"].rsplit(maxsplit=1)[0],
        "on_arm": f"{ON_ARM} no_access_is_unaligned high_memory_and_little_address_space",
        "syscalls": f"{CORE['syscalls']} select",
    },
    # The other byte order.
    "s390x": ELSEWHERE
    | {"syscalls": f"{CORE['syscalls']} select straces_name_selects_each_call[native]"},
    # Pages of 64 and of 16 KiB.
    "ppc64el": BRIEFLY,
    "arm64-16k": BRIEFLY,
    "riscv64": BRIEFLY,
    # Built in, with few options.
    "bare": {
        "on_built_in": f"""
            {BUILT_IN} the_defaults_on_one_cpu_and_128_mib the_doctor_names_what_is_lacking
            it_loses_only_what_the_kernel_lacks
        """
    },
    "cfi": {"on_built_in": f"{BUILT_IN} each_source_passes_the_checks_of_kcfi the_black_box"},
    **{
        variant.name: {"on_built_in": "it_loses_only_what_the_kernel_lacks"}
        for variant in in_tree.VARIANTS
    },
}
KERNELS = [*LISTS, NO_KERNEL]

CORES = {
    # Its four CPUs must really run at once, as far as the host allows.
    "test_storm.py": min(JOBS, 4),
    # It runs make in the tree that other jobs read.
    "test_install.py": JOBS,
    # These mostly compile.
    **dict.fromkeys(
        ["test_lint.py", "test_build_folders.py", "test_events_build.py"], max(JOBS // 2, 1)
    ),
    **{f"test_{name}.py": JOBS for name in PACKAGING},
}


def job(name, file, tests=ALL, markers=""):
    chosen = tests and tuple(f"test_{test}" for test in tests.split())
    is_long = file.name in CORES or name == kernel.DEBUG and file in map(guest_file, LONG_ON_DEBUG)
    shares_guest = file.parent.name == "guest" and not is_long
    return Job(name, file, chosen, markers, CORES.get(file.name, 1), shares_guest)


def guest_file(name):
    return Path("tests/guest", f"{name}.py" if name.startswith("on_") else f"test_{name}.py")


def files(*patterns):
    return [path.relative_to(ROOT) for each in patterns for path in sorted(ROOT.glob(each))]


def jobs(name, with_slow):
    """The jobs of one of KERNELS."""
    markers = "" if with_slow else "not slow"
    if name == NO_KERNEL:
        patterns = [f"tests/{folder}/test_*.py" for folder in ("unit", "model", "recover")]
        return [job(name, file, ALL, markers) for file in files(*patterns, "tests/unit/*_test.c")]
    if name == kernel.DEFAULT:
        # One of the lints builds the module.
        found = [job(name, file, ALL, markers) for file in files("tests/lint/test_*.py")]
    else:
        found = []
        markers = "not slow" if name == kernel.DEBUG else "not slow and not one_kernel"
    found += [job(name, guest_file(each), tests, markers) for each, tests in LISTS[name].items()]
    return sorted(found, key=lambda each: each.shares_guest)


def packaging_jobs():
    return [job(kernel.DEFAULT, guest_file(name)) for name in PACKAGING]
