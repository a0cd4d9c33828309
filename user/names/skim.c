// SPDX-License-Identifier: GPL-2.0
#include <jansson.h>
#include <string.h>

#include "names/skim.h"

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

/* Most of a file is passed over 16 bytes at a time. A comparison sets the bytes that match. */
typedef u8 block __attribute__((vector_size(16)));

static inline block block_at(const char *at)
{
	block bytes;

	memcpy(&bytes, at, sizeof(bytes));
	return bytes;
}

static inline block quotes_in(const char *at)
{
	return (block)(block_at(at) == '"');
}

/* "[\]" are neighbours in ASCII, and setting one bit makes them "{|}". */
static inline block stops_in(const char *at, u8 open)
{
	block bytes = block_at(at);

	return (block)(((bytes | (u8)(open & 0x20)) - open < 3) | (bytes == 0));
}

/* The first or second 8 bytes, with the earliest of them lowest. */
static inline u64 half(block bytes, bool second)
{
	union { block whole; u64 halves[2]; } both = { bytes };

	return both.halves[second];
}

static inline bool any(block set)
{
	return half(set, 0) | half(set, 1);
}

/*
 * Returns the next zero byte, backslash or bracket of the kind of @open; for a brace, also the
 * next square bracket or bar. Each quote on the way flips *@quoted.
 */
static inline const char *next_stop(const char *at, u8 open, bool *quoted)
{
	block passed = { 0 };

	for (; !any(stops_in(at, open) | stops_in(at + 16, open)); at += 32)
		passed ^= quotes_in(at) ^ quotes_in(at + 16);
	if (!any(stops_in(at, open))) {
		passed ^= quotes_in(at);
		at += 16;
	}

	/* The stop is in this block. Only the quotes before it count. */
	block stops = stops_in(at, open), quotes = quotes_in(at);
	u64 early = half(stops, 0), stop = early ?: half(stops, 1), before = (stop - 1) & ~stop;
	u64 last = early ? half(quotes, 0) & before : half(quotes, 0) ^ (half(quotes, 1) & before);

	*quoted ^= __builtin_parityll((half(passed, 0) ^ half(passed, 1) ^ last) & 0x0101010101010101);
	return at + (early ? 0 : 8) + __builtin_ctzll(stop) / 8;
}

/* Returns the bracket that closes the one at @at. Those of the other kind come in pairs. */
static const char *nest_end(const char *at)
{
	char open = *at, close = open == '{' ? '}' : ']';
	bool quoted = false;

	for (size_t depth = 1; depth;) {
		at = next_stop(at + 1, open, &quoted);
		if (*at == '\\')
			at++;
		else if (!quoted)
			depth += (*at == open) - (*at == close);
		if (!*at)
			return NULL;
	}
	return at;
}

/* Returns the comma or closing bracket that follows a value. */
static const char *value_end(const char *at)
{
	for (; *at != ',' && *at != '}' && *at != ']'; at++) {
		if (*at == '"')
			at = string_end(at);
		else if (*at == '{' || *at == '[')
			at = nest_end(at);
		if (!at || !*at)
			return NULL;
	}
	return at;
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

/* No escape is shorter than what it stands for, so @text has room. */
static char *decode(char *text, const char *value, const char *end)
{
	json_t *string = json_loadb(value, end + 1 - value, JSON_DECODE_ANY, NULL);

	if (!string)
		return NULL;
	memset(stpcpy(text, json_string_value(string)), 0, 1 + SKIM_SLACK);
	json_decref(string);
	return text;
}

char *skim_string(char text[SKIM_STRING_SIZE], const char *value)
{
	const char *end = value && *value == '"' ? string_end(value) : NULL;
	char *to = text;

	if (!end || end - value > SKIM_STRING_SIZE - SKIM_SLACK)
		return NULL;
	/* podman keeps JSON inside a string, so escaped quotes are common. */
	for (const char *from = value + 1; from < end; *to++ = *from++)
		if (*from == '\\' && *++from != '"')
			return decode(text, value, end);
	memset(to, 0, 1 + SKIM_SLACK);
	return text;
}
