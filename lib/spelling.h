/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How far a typed word is from a name. The ktrail command uses this too, so
 * whoever includes it supplies bool and size_t.
 */
#ifndef KTRAIL_LIB_SPELLING_H
#define KTRAIL_LIB_SPELLING_H

/* Only so much of a name is compared. */
#define SPELLING_NAME_MAX 96

/* The kernel's tolower() maps Latin-1 too, which would corrupt UTF-8. */
static inline char ascii_lower(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static inline bool is_same_letter(char a, char b)
{
	return ascii_lower(a) == ascii_lower(b);
}

static inline unsigned int spelling_least(unsigned int a, unsigned int b)
{
	return a < b ? a : b;
}

/*
 * The edit distance from @typed to @name, which has @length bytes. Differences
 * of case cost nothing, and a star in @typed matches any run for free. Returns
 * @limit as soon as the distance is known to be at least that.
 */
static inline unsigned int spelling_distance(const char *typed,
					     const char *name, size_t length,
					     unsigned int limit)
{
	/* row[i]: the distance from @typed so far to i bytes of @name. */
	unsigned int row[SPELLING_NAME_MAX + 1];
	size_t i;

	if (length > SPELLING_NAME_MAX)
		length = SPELLING_NAME_MAX;
	for (i = 0; i <= length; i++)
		row[i] = i;

	for (; *typed; typed++) {
		unsigned int edit = *typed != '*', diagonal = row[0];
		unsigned int least = row[0] += edit;

		for (i = 1; i <= length; i++) {
			unsigned int replaced =
				diagonal + !is_same_letter(*typed, name[i - 1]);

			diagonal = row[i];
			row[i] = spelling_least(row[i], row[i - 1]) + edit;
			row[i] = spelling_least(row[i], replaced);
			least = spelling_least(least, row[i]);
		}
		if (least >= limit)
			return limit;
	}
	return spelling_least(row[length], limit);
}

#endif
