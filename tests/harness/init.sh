#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The guest's first process: makes a root out of the host's, then serves jobs.
set -e
/bin/busybox --install -s /bin
mkdir -p /dev /sys /host /tools /scratch /new /project /cache
mount -t devtmpfs dev /dev
mount -t sysfs sys /sys

# shellcheck source=/dev/null
. /settings
: "${project:?}" "${cache:?}" "${stage:?}" "${programs:?}" "${job_tty:?}" "${late_cpus:?}"

for module in /modules/*; do
	[ ! -e "$module" ] || insmod "$module"
done

if [ "$late_cpus" = 1 ]; then
	for switch in /sys/devices/system/cpu/cpu[1-9]*/online; do
		# A kdump kernel boots this file too, and knows one CPU.
		[ ! -e "$switch" ] || echo 1 >"$switch"
	done
fi

ninep=trans=virtio,version=9p2000.L,msize=512000
mount -t 9p -o "ro,$ninep,cache=loose" host /host
if grep -qs tools /sys/bus/virtio/devices/*/mount_tag; then
	mount -t 9p -o "ro,$ninep,cache=loose" tools /tools
fi
mount -t tmpfs -o mode=755 scratch /scratch
mkdir /scratch/upper /scratch/work
mount -t overlay -o lowerdir=/tools:/host,upperdir=/scratch/upper,workdir=/scratch/work root /new

# Start with these folders empty, but for the project and the cache, which may be inside.
mount -o bind "/new$project" /project
mount -o bind "/new$cache" /cache
for folder in tmp run root etc/modprobe.d usr/lib/modules; do
	mkdir -p "/new/$folder"
	mount -t tmpfs -o mode=755 tmpfs "/new/$folder"
done
chmod 1777 /new/tmp
mkdir -p "/new$project" "/new$cache" /new/run/share
mount -o move /project "/new$project"
mount -o move /cache "/new$cache"
mount -t 9p -o "$ninep" share /new/run/share

mount -t proc proc /new/proc
mount -o move /sys /new/sys
mount -t tracefs tracefs /new/sys/kernel/tracing
mount -t debugfs debugfs /new/sys/kernel/debug
mkdir /dev/pts /dev/shm
mount -t devpts devpts /dev/pts
mount -t tmpfs shm /dev/shm
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
mount -o move /dev /new/dev
hostname guest
ip link set lo up

[ ! -d "/new$stage/etc" ] || cp -r "/new$stage/etc" /new/
# As the installation of lttng-tools would.
grep -q ^tracing: /new/etc/group || echo tracing:x:64000: >>/new/etc/group
ln -s "$stage/lib/modules/$(uname -r)" /new/usr/lib/modules/

export HOME=/root PATH="$programs:/usr/sbin:/usr/bin:/usr/local/bin"
exec /bin/busybox switch_root /new /bin/bash "$project/tests/harness/jobs.sh" "/dev/$job_tty"
