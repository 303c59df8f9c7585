/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace holds to name code: the notes in its metadata, and files' stamps. See docs/formats.md. */
#ifndef KTRAIL_NOTES_H
#define KTRAIL_NOTES_H

/* What stands before a note in each language. No user's text can, as it is escaped. */
#define KTRAIL_NOTE_IN_TSDL "\n/* ktrail-note "
#define KTRAIL_NOTE_IN_JSON "{\"ktrail\":{\"note\":\""

/* A note's first word. A time and the name of a module follow. */
#define KTRAIL_NOTE_SYMBOLS "symbols"
#define KTRAIL_NOTE_BUILD_ID "build-id"
#define KTRAIL_NOTE_GONE "gone"

/* The name that stands for the kernel proper. */
#define KTRAIL_NOTE_KERNEL "vmlinux"

/* In a recorder's environment: the id of the stream that has its state dumps. */
#define KTRAIL_ENV_STATE_STREAM "ktrail_state_stream"
#define KTRAIL_STATE_STREAM_ID 1

/* The stream to which "ktrail recover --previous" writes the kernel's log. */
#define KTRAIL_LOG_STREAM_ID 1000

/* 1 if a filter has hidden some system calls. */
#define KTRAIL_ENV_FILTERED "ktrail_filtered"

/* What stands for a build id in ktrail_mapping: a file's inode, size and time of change. */
#define KTRAIL_STAMP_FORMAT "%llu-%llu-%llu"

#endif
