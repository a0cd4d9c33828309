// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "util/csv.h"

int csv_take_separator(const char *text, const char **separator)
{
	if (!*text || strpbrk(text, "\"\n0123456789."))
		return pr_err("-x takes a separator without quotes, newlines, digits or dots, such as ','");
	*separator = strcmp(text, "\\t") ? text : "\t";
	return 0;
}

/* A field that ends with the start of the separator would run into the real one. */
static bool could_split(const char *field, const char *separator)
{
	for (const char *at = strchr(field, *separator); at; at = strchr(at + 1, *separator))
		if (!strncmp(at, separator, strnlen(at, strlen(separator))))
			return true;
	return false;
}

void csv_quote(struct output *out, size_t start, const char *separator)
{
	*output_room(out, 1) = '\0';

	const char *field = out->buffer + start;

	if (*field != '#' && !strchr(field, '"') && !could_split(field, separator))
		return;

	char *copy = xstrdup(field);

	out->used = start;
	output_text(out, "\"");
	for (const char *at = copy; *at; at++)
		output_bytes(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
	output_text(out, "\"");
	free(copy);
}
