#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# storm.sh SECONDS FOLDER SAMPLE_MODULE EVERY_EVENT CONTEXT...
#
# Runs every kind of load and every change of session at once, in a guest that
# has the module "storm". Prints "NAME ROUNDS" for each loop, then how many
# numbered events there were.
set -e -o pipefail
seconds=$1 folder=$2 sample=$3 every_event=$4
shift 4
contexts=("${@/#/--type=}")
exec 3>&1 >&2

channel() {
	lttng enable-channel -k c --subbuf-size=64k "$@"
}

lttng create numbered --output="$folder/numbered"
channel --num-subbuf=4
# User stacks would bring the events that describe mappings, and spoil the count.
printf '%s\n' "${contexts[@]}" | grep -v callstack-user | xargs lttng add-context -k -c c
lttng enable-event -k -c c storm_step,storm_traced,lttng_logger

lttng create everything --snapshot --output="$folder/everything"
channel --num-subbuf=4
if [ "$every_event" = '*' ]; then
	lttng add-context -k -c c "${contexts[@]}"
	lttng enable-event -k -c c --all
else
	# Under KASAN, a stack for every event leaves the loops no time to run. The
	# numbered events still have the kernel's, and test_privacy.py takes one for all.
	for context in "${contexts[@]}"; do
		[[ $context = *callstack* ]] || echo "$context"
	done | xargs lttng add-context -k -c c
	lttng enable-event -k -c c "$every_event"
	lttng enable-event -k -c c --syscall --all
fi

lttng create cleared --output="$folder/cleared"
channel --num-subbuf=4 --output=mmap --switch-timer=500000
lttng enable-event -k -c c 'sched_process_*,module_*,cpuhp_*,sample_*,storm_step'

for session in numbered cleared everything; do
	lttng start $session
done

rotating() {
	lttng rotate numbered
	sleep $((RANDOM % 10))
}

snapshots() {
	lttng snapshot record --session=everything
	sleep $((RANDOM % 10))
}

clearing() {
	lttng clear cleared
	sleep $((RANDOM % 10))
}

switching() {
	lttng enable-event -k -s cleared -c c 'signal_*,task_*' --filter='pid != 1'
	lttng enable-event -k -s cleared -c c --syscall clone,unshare,exit_group
	lttng disable-event -k -s cleared -c c 'signal_*,task_*'
	lttng disable-event -k -s cleared -c c --syscall clone,unshare,exit_group
}

sessions() {
	lttng create passing --output="$folder/passing-$1"
	lttng enable-event -k -s passing --function=do_sys_openat2 opening
	lttng enable-event -k -s passing 'sample_*,storm_step,lttng_statedump_*'
	lttng enable-event -k -s passing 'func:sample:*'
	lttng track -k -s passing --uid=0
	lttng add-trigger --name=passing --condition=event-rule-matches --type=kernel \
		--name=storm_step --capture=number --action=notify
	lttng start passing
	sleep $((RANDOM % 3))
	lttng remove-trigger passing
	lttng destroy passing
}

forking() {
	local enter=(unshare --map-root-user --fork --pid --mount --uts --ipc --net --cgroup)

	[ ! -e /proc/self/ns/time ] || enter+=(--time)
	"${enter[@]}" "${enter[@]}" "${enter[@]}" bash -c 'for i in {1..20}; do (: & :) & done; wait'
}

modules() {
	insmod "$sample"
	echo "$1" >/sys/module/sample/parameters/number
	rmmod sample
	sleep $((RANDOM % 3))
}

hotplug() {
	local online=/sys/devices/system/cpu/cpu$((RANDOM % 3 + 1))/online

	echo 0 >$online
	sleep $((RANDOM % 3))
	echo 1 >$online
	sleep $((RANDOM % 3))
}

# A command that forks, followed by a session that no daemon knows.
following() {
	ktrail record -o "$folder/followed-$1" -e 'sched_*,exit_group,block_rq_complete' -- \
		bash -c 'for i in {1..5}; do (: & wait) & done; wait'
	sleep $((RANDOM % 10))
}

# Each source that must be asked for by name, while modules, CPUs and cgroups come and go.
asking() {
	local events=/sys/kernel/tracing/dynamic_events cgroup=/sys/fs/cgroup/storm

	echo "p:storm/opening do_sys_openat2 name=\$comm" >>$events
	mkdir $cgroup
	ktrail record -o "$folder/asked-$1" --stacks --cgroup=/ -e 'storm:opening,trace_marker' \
		-e 'func:ksys_sync,func:vfs_write,latency:*,sample:cpu-clock@20' -- \
		bash -c "echo 0 >$cgroup/cgroup.procs; echo $1 >${events%/*}/trace_marker; sync; sleep 2"
	rmdir $cgroup
	echo -:storm/opening >>$events
	sleep $((RANDOM % 10))
}

logging() {
	numbered 100 0 "$1" >/dev/null
	sleep 1
}

# Until the time is up, and once at least.
repeat() {
	local rounds=0

	while ((rounds == 0 || SECONDS < seconds)); do
		"$1" $((rounds++))
	done
	echo "$1 $rounds" >&3
}

mountpoint -q /sys/fs/cgroup || mount -t cgroup2 none /sys/fs/cgroup
echo 1 >/sys/module/storm/parameters/running
SECONDS=0
loops=()
for loop in rotating snapshots clearing switching sessions forking following modules hotplug \
	asking logging; do
	(RANDOM=${#loops[@]} && repeat $loop) &
	loops+=($!)
done
for loop in "${loops[@]}"; do
	wait "$loop"
done
# The last clear must not leave its session empty.
sleep 2
echo 0 >/sys/module/storm/parameters/running

lttng stop everything
lttng snapshot record --session=everything "$folder/stopped"
lttng destroy --all
echo "steps $(</sys/module/storm/parameters/emitted)" >&3
