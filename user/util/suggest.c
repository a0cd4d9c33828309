// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "util/suggest.h"

static bool alike(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Edit distance, in which a swap of neighbours is one edit. */
static size_t distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t rows[3][SUGGEST_MAX_NAME + 1];

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		size_t *row = rows[i % 3], *last = rows[(i + 2) % 3], *older = rows[(i + 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			row[j] = MIN(MIN(last[j], row[j - 1]) + 1,
				     last[j - 1] + !alike(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) &&
			    alike(a[i - 2], b[j - 1]))
				row[j] = MIN(row[j], older[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *known)
{
	size_t typed_length = strlen(suggestion->typed), length = strlen(known);
	size_t limit = MIN(typed_length / 3, 3);

	if (length > SUGGEST_MAX_NAME || length > typed_length + limit ||
	    typed_length > length + limit || !strcmp(known, suggestion->typed))
		return;

	size_t edits = distance(suggestion->typed, typed_length, known, length);

	if (edits > limit || (suggestion->text[0] && edits >= suggestion->distance))
		return;
	suggestion->distance = edits;
	snprintf(suggestion->text, sizeof(suggestion->text), "; did you mean '%s'?", known);
}

const char *suggestion_text(const struct suggestion *suggestion, const char *otherwise)
{
	return suggestion->text[0] ? suggestion->text : otherwise;
}
