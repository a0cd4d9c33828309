// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/output.h"
#include "util/text.h"

/* A message lives on the stack, since it may be that memory has run out. */
#define MESSAGE_MAX	8192

static enum message_style message_style;

void message_set_style(enum message_style style)
{
	message_style = style;
}

static void __printf(2, 0) message(bool warning, const char *format, va_list args)
{
	char raw[MESSAGE_MAX], safe[TEXT_SAFE_SIZE(MESSAGE_MAX)];

	if (vsnprintf(raw, sizeof(raw), format, args) >= MESSAGE_MAX)
		memset(raw + MESSAGE_MAX - 4, '.', 3);
	text_safe_copy(safe, raw);

	if (message_style == MESSAGE_JSON) {
		char room[2 * sizeof(safe)];
		struct output text = { .fd = -1, .buffer = room, .size = sizeof(room) };

		output_json_string(&text, safe);
		fprintf(stderr, "{\"%s\" : \"%.*s\"}\n", warning ? "warning" : "error",
			(int)text.used, room);
		return;
	}
	fprintf(stderr, "%scgperf: %s%s\n", message_style == MESSAGE_COMMENT ? "# " : "",
		warning ? "warning: " : "", safe);
}

int pr_err(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	message(false, format, args);
	va_end(args);
	return -1;
}

void pr_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	message(true, format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	message(false, format, args);
	va_end(args);
	exit(EXIT_FAILURE);
}
