// SPDX-License-Identifier: GPL-2.0
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "cgroup/skim.h"

static const char *skip_blanks(const char *at)
{
	while (*at && (u8)*at <= ' ')
		at++;
	return at;
}

/* Returns the closing quote. One that follows an odd number of backslashes is not it. */
static inline const char *string_end(const char *at)
{
	for (;;) {
		at = strchr(at + 1, '"');
		if (!at || at[-1] != '\\')
			return at;

		const char *plain = at - 1;

		while (*plain == '\\')
			plain--;
		if ((at - plain) % 2)
			return at;
	}
}

/* Returns the comma or closing bracket that follows a value. */
static const char *value_end(const char *at)
{
	/* Inside brackets, only the marks above COMMA matter. */
	enum { PLAIN, COMMA, QUOTE, OPEN, CLOSE, END };
	static const u8 marks[256] = {
		[','] = COMMA, ['"'] = QUOTE, ['{'] = OPEN, ['['] = OPEN,
		['}'] = CLOSE, [']'] = CLOSE, ['\0'] = END,
	};

	for (size_t depth = 0;; at++) {
		u8 ignored = depth ? COMMA : PLAIN, mark;

		while ((mark = marks[(u8)*at]) <= ignored)
			at++;
		if (mark == QUOTE) {
			at = string_end(at);
			if (!at)
				return NULL;
		} else if (mark == OPEN) {
			depth++;
		} else if (mark == END) {
			return NULL;
		} else if (!depth--) {
			return at;
		}
	}
}

static const char *enter(const char *value, char bracket)
{
	value = value ? skip_blanks(value) : "";
	return *value == bracket ? skip_blanks(value + 1) : NULL;
}

const char *skim_first(const char *array)
{
	return enter(array, '[');
}

const char *skim_next(const char *element)
{
	const char *end = value_end(element);

	if (end && *end == ',')
		return skip_blanks(end + 1);
	return end == element ? NULL : end;
}

bool skim_members(const char *object, const char *const keys[], const char *values[], size_t count)
{
	const char *at = enter(object, '{');
	size_t missing = count;

	memset(values, 0, count * sizeof(*values));
	for (; at && *at == '"'; at = skim_next(at)) {
		const char *key = at + 1, *end = string_end(at);

		at = end ? enter(end + 1, ':') : NULL;
		if (!at)
			return false;
		for (size_t i = 0, length = end - key; i < count; i++) {
			if (values[i] || *keys[i] != *key || strlen(keys[i]) != length ||
			    memcmp(keys[i], key, length))
				continue;
			values[i] = at;
			if (!--missing)
				return true;
		}
	}
	return at && *at == '}';
}

const char *skim_member(const char *object, const char *key)
{
	const char *value = NULL;

	skim_members(object, &key, &value, 1);
	return value;
}

static char *decode(const char *value, const char *end)
{
	json_t *string = json_loadb(value, end + 1 - value, JSON_DECODE_ANY, NULL);
	char *text = string ? xstrdup(json_string_value(string)) : NULL;

	json_decref(string);
	return text;
}

char *skim_string(const char *value)
{
	const char *end = value && *value == '"' ? string_end(value) : NULL;

	if (!end)
		return NULL;

	char *text = xstrndup(value + 1, end - value - 1), *to = strchrnul(text, '\\');

	/* podman keeps JSON inside a string, so escaped quotes are common. */
	for (const char *from = to; *from; *to++ = *from++) {
		if (*from == '\\' && *++from != '"') {
			free(text);
			return decode(value, end);
		}
	}
	*to = '\0';
	return text;
}
