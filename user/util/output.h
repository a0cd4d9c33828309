/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Buffered output, written in whole lines. printf() would be most of the cost of
 * an interval, so numbers are formatted here.
 */
#ifndef CGPERF_UTIL_OUTPUT_H
#define CGPERF_UTIL_OUTPUT_H

#include <locale.h>
#include <string.h>

#include "util/util.h"

struct output {
	int fd;			/* or -1 to keep it all in @buffer */
	const char *name;	/* for messages */
	locale_t locale;	/* of numbers, for people; or NULL */
	char *buffer;
	size_t used, size;
	int error;		/* of the first write that failed */
	bool opened;		/* @fd is a file from output_open() */
};

/* Both return -1 after a message. If @path is NULL or "-", the output stays where it is. */
int output_open(struct output *out, const char *path, bool append);
int output_close(struct output *out);

void output_grow(struct output *out, size_t length);

/* Returns where the next @length bytes can be written. The caller then adds to @used. */
static inline char *output_room(struct output *out, size_t length)
{
	if (length >= out->size - out->used)
		output_grow(out, length);
	return out->buffer + out->used;
}

static inline void output_bytes(struct output *out, const char *bytes, size_t length)
{
	memcpy(output_room(out, length), bytes, length);
	out->used += length;
}

static inline void output_text(struct output *out, const char *text)
{
	output_bytes(out, text, strlen(text));
}

/* Writes once more the @length bytes that were written when @used was @start. */
static inline void output_again(struct output *out, size_t start, size_t length)
{
	char *to = output_room(out, length);

	memcpy(to, out->buffer + start, length);
	out->used += length;
}

static inline bool output_line_is_empty(const struct output *out)
{
	return !out->used || out->buffer[out->used - 1] == '\n';
}

void output_printf(struct output *out, const char *format, ...) __printf(2, 3);
void output_spaces(struct output *out, size_t count);
/* Writes safe text as the inside of a JSON string, or of a Prometheus label's value. */
void output_json_string(struct output *out, const char *safe);

/* Writes a JSON string with its key, and the comma after it, in perf's spacing. */
static inline void output_json_member(struct output *out, const char *key, const char *safe)
{
	output_text(out, "\"");
	output_text(out, key);
	output_text(out, "\" : \"");
	output_json_string(out, safe);
	output_text(out, "\", ");
}

void output_u64(struct output *out, u64 value);
/* Writes a number without the locale's thousands separator, as an id needs. */
void output_plain(struct output *out, u64 value);
/* Writes what "%.*f" would, with up to 9 decimals. */
void output_fixed(struct output *out, double value, int decimals);
/* Writes seconds with nine decimals, whatever the locale. */
void output_seconds(struct output *out, u64 ns);

/* Both pad what has been written since @used was @start to @width characters. */
void output_align_left(struct output *out, size_t start, size_t width);
void output_align_right(struct output *out, size_t start, size_t width);

/* Takes back the spaces at the end of the line so far. */
void output_trim(struct output *out);
void output_end_line(struct output *out);

/* Returns -1 after a message if this write, or an earlier one, failed. */
int output_flush(struct output *out);
/* Leaves @fd open. */
void output_free(struct output *out);

#endif
