#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Process 1 of the guest. The host sends a job's name on the serial port
# $1; this runs the script of that name and answers with its exit status.
# Its driver may still be looking for it.
until exec 3<>"$1"; do sleep 0.1; done
stty raw -echo <&3
cd /tmp || exit

echo ready >&3
while read -r name <&3; do
	job=/run/share/jobs/$name
	setsid bash -e -o pipefail "$job.sh" </dev/null >"$job.out" 2>"$job.err" 3>&-
	echo "$?" >&3
done
