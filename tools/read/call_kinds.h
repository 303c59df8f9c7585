/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of each system call beyond its fields. */
#ifndef KTRAIL_READ_CALL_KINDS_H
#define KTRAIL_READ_CALL_KINDS_H

#include <stdbool.h>

/* What a thread that sleeps in the call is waiting for. */
enum call_wait {
	/* The file system of its path or descriptor, if it has one. */
	WAITS_ON_FILE,
	/* Likewise, but that may also be a pipe or a socket. */
	WAITS_ON_STREAM,
	WAITS_ON_SOCKET,
	WAITS_ON_TIME,
	WAITS_ON_CHILD,
	WAITS_ON_LOCK,
	WAITS_ON_DISK,
	/* On descriptors, unless it times out and so returns 0. */
	WAITS_ON_MANY,
};

/* What it does to a process's descriptors and folder. */
enum call_effect {
	EFFECT_NONE,
	EFFECT_OPEN,
	EFFECT_CLOSE,
	EFFECT_CLOSE_RANGE,
	EFFECT_DUPLICATE,
	EFFECT_FCNTL,
	EFFECT_IOCTL,
	EFFECT_PIPE,
	EFFECT_SOCKET,
	EFFECT_SOCKET_PAIR,
	EFFECT_ADDRESS,
	EFFECT_ACCEPT,
	/* It returns a descriptor of a kind that has no path, such as an epoll's. */
	EFFECT_ANONYMOUS,
	EFFECT_CHANGE_FOLDER,
	EFFECT_CHANGE_ROOT,
	EFFECT_FORK,
	EFFECT_EXEC,
	EFFECT_EXIT,
};

/**
 * struct call_kind - lasts as long as the program
 * @event_name: the kernel's function, after which its events are named
 * @arguments: NULL, or its fields in the manual's order. Each word is NAME or
 *	NAME:FORMAT, for a format of tools/read/formats.c
 * @wait: see above
 * @effect: see above
 * @name: as the manual and strace have it
 * @index: from 0, for tables
 */
struct call_kind {
	const char *event_name;
	const char *arguments;
	enum call_wait wait;
	enum call_effect effect;
	const char *name;
	unsigned int index;
};

const struct call_kind *call_kind_named(const char *event_name);

#endif
