// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/json.h"
#include "util/util.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

static json_t *parse(char *text, size_t length, char *why, size_t why_size)
{
	json_error_t error;

	if (length >= 3 && !memcmp(text, BYTE_ORDER_MARK, 3))
		memset(text, ' ', 3);

	json_t *root = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);

	if (!root)
		snprintf(why, why_size, "line %d, column %d: %s%s", error.line, error.column,
			 json_error_code(&error) == json_error_duplicate_key ? "" : "not JSON in UTF-8: ",
			 error.text);
	return root;
}

json_t *json_read_file(const char *path, size_t limit, char *why, size_t why_size)
{
	FILE *file = fopen(path, "re");

	if (!file) {
		snprintf(why, why_size, "%m");
		return NULL;
	}

	char *text = xmalloc(limit + 1);
	size_t length = fread(text, 1, limit + 1, file);
	json_t *root = NULL;

	if (ferror(file))
		snprintf(why, why_size, "%m");
	else if (length > limit)
		snprintf(why, why_size, "larger than %zu bytes", limit);
	else
		root = parse(text, length, why, why_size);
	free(text);
	fclose(file);
	return root;
}
