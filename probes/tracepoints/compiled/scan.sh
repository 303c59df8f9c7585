#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: scan.sh UNIT WRAPPER SYMVERS COMPILER [FLAG]...
#
# Writes WRAPPER, a C file that includes UNIT.c and builds for this kernel. It
# leaves out each event class that does not compile, or that needs a symbol
# which vmlinux does not export. A fault that belongs to no class leaves out
# the whole unit. Only the compiler's exit status and its object file count,
# since its messages come in any format, colour and number.
#
# Beside WRAPPER it leaves UNIT.report, with a line "kept CLASS" or "dropped
# CLASS REASON" for each class. The compiler's messages go, unread, into
# UNIT-CLASS.log, or into UNIT.log if they are about the whole unit.
set -eu
export LC_ALL=C

unit=$1
wrapper=$2
symvers=$3
shift 3
here=$(dirname "$0")
stem=${wrapper%.c}
work=$stem.tmp
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"
rm -f "$stem.log" "$stem"-*.log
: >"$work/classes"
: >"$work/dropped"

# The wrapper has the first $1 classes, less those that were dropped.
write_wrapper() {
	echo "#define TP_UNIT kt_tp_unit_$unit"
	# The kernel's headers then declare tracepoints, but create none.
	echo "#define NOTRACE"
	echo "#define TP_SOURCE \"probes/tracepoints/compiled/$unit.c\""
	tail -n "+$(($1 + 1))" "$work/classes" | cat - "$work/dropped" |
		awk '{ print "#define TP_DROP_" $1 " 1" }'
	echo "#include TP_SOURCE"
}

# Usage: compiles COUNT COMMAND...
# The messages of the latest failure stay in $work/failure.
compiles() {
	write_wrapper "$1" >"$wrapper"
	shift
	"$@" "$wrapper" >"$work/messages" 2>&1 && return
	mv "$work/messages" "$work/failure"
	return 1
}

# Usage: keep_failure LOG. Prints the reason for the report.
keep_failure() {
	mv "$work/failure" "$1"
	echo "does not compile: see ${1##*/}"
}

# Usage: drop_failing COMMAND...
# Drops classes until the command succeeds, and fails if none are left to drop.
# A bisection finds the first class at fault: the first $good classes compile,
# and the first $bad do not. It begins right after $good, because related
# classes sort next to each other and tend to fail together.
drop_failing() {
	good=-1
	until compiles "$total" "$@"; do
		bad=$total
		count=$((good + 1))
		while [ "$count" -lt "$bad" ]; do
			if compiles "$count" "$@"; then
				good=$count
			else
				bad=$count
			fi
			count=$(((good + bad) / 2))
			[ "$count" -gt "$good" ] || break
		done
		# Without the second test, a compiler that fails at random could loop.
		[ "$bad" -gt 0 ] && [ "$bad" -gt "$good" ] || return 1
		class=$(sed -n "${bad}p" "$work/classes")
		echo "$class $(keep_failure "$stem-$class.log")" >>"$work/dropped"
		good=$bad
	done
}

# Prints "CLASS REASON" for each function that would keep the module from linking.
find_unexported() {
	# PowerPC's kbuild gives it an option.
	${NM:-nm} -u "$work/unit.o" >"$work/undefined"
	"${OBJDUMP:-objdump}" -r "$work/unit.o" >"$work/relocations"
	awk -f "$here/unexported.awk" "$symvers" "$work/undefined" \
		"$work/relocations"
}

# Usage: drop_unit REASON COMMAND...
drop_unit() {
	echo "dropped * $1" >"$stem.report"
	shift
	echo '#include "probes/tracepoints/compiled/unit.h"' >"$wrapper"
	echo "void kt_tp_unit_$unit(void) {}" >>"$wrapper"
	# Kbuild expects the list of dependencies that this writes.
	"$@" -E -o /dev/null "$wrapper"
	exit
}

compiles 0 "$@" -DTP_SCANNING -E -P -o "$work/marked.i" ||
	drop_unit "$(keep_failure "$stem.log")" "$@"
grep -o 'TP_SCAN_MARK([A-Za-z0-9_]\{1,\})' "$work/marked.i" |
	sed 's/.*(\(.*\))/\1/' | sort -u >"$work/classes"
total=$(wc -l <"$work/classes")

# Nearly every fault shows without generating code, which takes most of the time.
drop_failing "$@" -fsyntax-only ||
	drop_unit "$(keep_failure "$stem.log")" "$@"

while :; do
	drop_failing "$@" -g0 -fno-lto -ffunction-sections \
		-c -o "$work/unit.o" ||
		drop_unit "$(keep_failure "$stem.log")" "$@"
	find_unexported >"$work/blamed"
	test -s "$work/blamed" || break
	# A fault outside the classes may only result from one inside them.
	grep -v '^\*' "$work/blamed" >>"$work/dropped" ||
		drop_unit "$(sed -n '1s/^[^ ]* //p' "$work/blamed")" "$@"
done

{
	cut -d ' ' -f 1 "$work/dropped" | sort | comm -13 - "$work/classes" |
		sed 's/^/kept /'
	sort "$work/dropped" | sed 's/^/dropped /'
} >"$stem.report"
