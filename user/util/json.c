// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "util/json.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

struct source {
	FILE *file;
	size_t length, limit;
};

static size_t read_more(void *buffer, size_t size, void *data)
{
	struct source *source = data;
	size_t count = fread(buffer, 1, size, source->file);

	if (!source->length && count >= 3 && !memcmp(buffer, BYTE_ORDER_MARK, 3))
		memset(buffer, ' ', 3);
	source->length += count;
	return source->length > source->limit ? 0 : count;
}

json_t *json_read_file(const char *path, size_t limit, char *why, size_t why_size)
{
	struct source source = { .file = fopen(path, "re"), .limit = limit };
	json_error_t error;

	if (!source.file) {
		snprintf(why, why_size, "%m");
		return NULL;
	}

	json_t *root = json_load_callback(read_more, &source, JSON_REJECT_DUPLICATES, &error);

	*why = '\0';
	if (!root && json_error_code(&error) == json_error_duplicate_key &&
	    !fseek(source.file, 0, SEEK_SET)) {
		snprintf(why, why_size, "line %d: %s; the later value is used", error.line,
			 error.text);
		source.length = 0;
		root = json_load_callback(read_more, &source, 0, &error);
	}
	if (ferror(source.file) || source.length > limit) {
		if (source.length > limit)
			snprintf(why, why_size, "larger than %zu bytes", limit);
		else
			snprintf(why, why_size, "%m");
		json_decref(root);
		root = NULL;
	} else if (!root) {
		snprintf(why, why_size, "line %d, column %d: not JSON in UTF-8: %s", error.line,
			 error.column, error.text);
	}
	fclose(source.file);
	return root;
}
