// SPDX-License-Identifier: GPL-2.0
/* Keeps the boot session's channel until a client collects its trace. */
#include "src/core/channel.h"

/* Whoever sets @is_claimed may use @unattended, and end its session. */
static struct channel *unattended;
static atomic_t is_claimed;

void kt_unattended_set(struct channel *channel)
{
	atomic_set(&is_claimed, 1);
	unattended = channel;
}

struct channel *kt_unattended_claim(void)
{
	/* Pairs with kt_unattended_release(). */
	if (atomic_xchg(&is_claimed, 1))
		return ERR_PTR(-EBUSY);
	if (unattended)
		return unattended;
	kt_unattended_release(false);
	return ERR_PTR(-ENOENT);
}

void kt_unattended_release(bool ends_session)
{
	if (ends_session) {
		kt_session_put(unattended->target.session);
		unattended = NULL;
	}
	/* Pairs with kt_unattended_claim(). */
	atomic_set_release(&is_claimed, 0);
}
