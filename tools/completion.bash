# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completes the ktrail command in bash, from what the command itself prints.

# A pattern knows a system call by the kernel's name.
_ktrail_events() {
	"$1" events --short 2>/dev/null |
		sed -n 's/.*(syscall, kernel name \(\w*\))$/\1/p; t; s/^\(\w*\) .*/\1/p'
}

_ktrail() {
	local word=$2 command=${COMP_WORDS[1]} before=${COMP_WORDS[COMP_CWORD - 1]} choices

	if ((COMP_CWORD == 1)); then
		choices=$("$1" --help | sed -n 's/^  \(-., \)\?\([a-z-]\+\) .*/\2/p')
	elif [[ $before == -- ]]; then
		choices=$(compgen -c -- "$word")
	elif [[ $word == -* ]]; then
		choices="--help $("$1" "$command" --help 2>/dev/null |
			sed -n 's/^  -., \(--[a-z-]*\).*/\1/p')"
	elif [[ $command == events || $before == -e || $before == --event ]]; then
		choices=$(_ktrail_events "$1")
	elif [[ $before == -p || $before == --pid ]]; then
		choices=$(cd /proc && echo [0-9]*)
	elif [[ $before == report || $before == recorder ]]; then
		compopt -o plusdirs 2>/dev/null || true
		choices=$("$1" "$before" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
	else
		[[ $command == doctor ]] || compopt -o default 2>/dev/null || true
		choices=
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -F _ktrail ktrail
