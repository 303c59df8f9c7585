// SPDX-License-Identifier: GPL-2.0
#include "tools/report/chain.h"

#include "tools/units.h"

/* A merged stretch is at most this part of the time that has passed since its end. */
#define COARSENESS 8

/* A span that is longer than this part of that time is not merged at all. */
#define KEPT_APART 128

/* A chain with fewer links is exact. */
#define MERGED_FROM 256

static guint hash_reason(const void *key)
{
	const struct reason *reason = key;

	return (g_str_hash(reason->name) * 31 + g_direct_hash(reason->call)) *
		       31 +
	       reason->cause;
}

static gboolean is_same_reason(const void *left, const void *right)
{
	const struct reason *a = left, *b = right;

	return a->call == b->call && a->cause == b->cause &&
	       a->is_explained == b->is_explained && !strcmp(a->name, b->name);
}

const struct reason *reason_for(const char *name, const struct call_kind *call,
				enum cause cause, bool is_explained)
{
	struct reason wanted = { .call = call,
				 .cause = cause,
				 .is_explained = is_explained };
	static GHashTable *reasons;
	struct reason *reason;

	g_strlcpy(wanted.name, name, NAME_SIZE);
	reasons = reasons ?: g_hash_table_new(hash_reason, is_same_reason);
	reason = g_hash_table_lookup(reasons, &wanted);
	if (!reason) {
		reason = g_memdup2(&wanted, sizeof(wanted));
		g_hash_table_add(reasons, reason);
	}
	return reason;
}

static void absorb(struct link *into, const struct link *link)
{
	if (link->path == into->path) {
		into->path_time += link->path_time;
	} else if (link->path_time > into->path_time) {
		into->path = link->path;
		into->path_time = link->path_time;
	}
	if (into->pid != link->pid)
		into->pid = 0;
	into->time += link->time;
}

/* Makes one stretch of the links from @first up to @last, at @to. Returns its end. */
static struct link *merge(struct link *to, const struct link *first,
			  const struct link *last)
{
	int64_t begin = first->begin, end = last[-1].end;
	struct link *next = to;

	for (const struct link *link = first; link < last; link++) {
		struct link *same = to;

		while (same < next && same->reason != link->reason)
			same++;
		if (same < next)
			absorb(same, link);
		else
			*next++ = *link;
		same->begin = begin;
		same->end = end;
	}
	return next;
}

static bool stays_apart(const struct link *link, int64_t now)
{
	return link->time == link->end - link->begin &&
	       link->time > MILLISECOND &&
	       link->time > (now - link->end) / KEPT_APART;
}

/* Can the stretch that begins with @first take @next too? */
static bool may_join(const struct chain *chain, const struct link *first,
		     const struct link *next)
{
	int64_t now = chain->links[chain->count - 1].end;

	return next->begin == next[-1].begin ||
	       (next->end - first->begin <= (now - next->end) / COARSENESS &&
		(first->begin < chain->birth) == (next->begin < chain->birth) &&
		!stays_apart(first, now) && !stays_apart(next, now));
}

static void coarsen(struct chain *chain)
{
	struct link *end = chain->links + chain->count, *to = chain->links;

	for (struct link *first = to, *last; first < end; first = last) {
		for (last = first + 1;
		     last < end && may_join(chain, first, last);)
			last++;
		to = merge(to, first, last);
	}
	chain->count = to - chain->links;
}

/* It must not come between the links of one stretch. */
static void make_room(struct chain *chain, size_t count)
{
	if (chain->count + count <= chain->room)
		return;
	if (chain->count >= MERGED_FROM)
		coarsen(chain);
	if (2 * chain->count + count > chain->room) {
		chain->room = 2 * chain->count + count;
		chain->links = g_renew(struct link, chain->links, chain->room);
	}
}

void chain_add(struct chain *chain, const struct link *link)
{
	struct link *last = chain->count ? &chain->links[chain->count - 1] :
					   NULL;

	if (!link->time)
		return;
	if (last && last->reason == link->reason &&
	    last->time == last->end - last->begin) {
		absorb(last, link);
		last->end = link->end;
		return;
	}
	make_room(chain, 1);
	chain->links[chain->count++] = *link;
}

void chain_add_since(struct chain *chain, const struct chain *from,
		     int64_t begin)
{
	size_t first = from->count;
	int64_t whole = 0, shared = 0;

	while (first && from->links[first - 1].end > begin)
		first--;
	make_room(chain, from->count - first);

	for (size_t i = first; i < from->count; i++) {
		struct link link = from->links[i];

		/* By running sums, so that the parts add up to the stretch. */
		if (link.begin < begin) {
			whole += link.time;
			link.time = (int64_t)((long double)whole /
					      (link.end - link.begin) *
					      (link.end - begin)) -
				    shared;
			link.begin = begin;
			shared += link.time;
		}
		if (link.time)
			chain->links[chain->count++] = link;
	}
}

void chain_sum_up(struct chain *chain)
{
	if (chain->count)
		chain->count = merge(chain->links, chain->links,
				     chain->links + chain->count) -
			       chain->links;
}

void chain_free(struct chain *chain)
{
	g_free(chain->links);
	*chain = (struct chain){};
}
