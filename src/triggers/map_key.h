/* SPDX-License-Identifier: GPL-2.0 */
/* How a map's rule makes a key out of an event's name. */
#ifndef KTRAIL_MAP_KEY_H
#define KTRAIL_MAP_KEY_H

#include <linux/types.h>

struct key_template;

/* @from is a struct ktrail_abi_key. Returns memory for kfree(), or an ERR_PTR(). */
struct key_template *key_template_copy(const void __user *from);

/* Writes the key to @to unless that is NULL. Returns its size, with the NUL. */
size_t key_template_expand(const struct key_template *template,
			   const char *event_name, char *to);

#endif
