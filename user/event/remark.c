// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "event/remark.h"
#include "util/intern.h"

static struct intern remarks;
static size_t printed, excess;

void remarks_print(void)
{
	while (printed < remarks.count)
		pr_warn("%s", (const char *)intern_key(&remarks, printed++));
	if (excess)
		pr_warn("and %zu more warnings about events and metrics", excess);
	excess = 0;
}

void remark(const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (!remarks.count)
		atexit(remarks_print);
	if (remarks.count < REMARK_MAX)
		intern_add_text(&remarks, text);
	else
		excess++;
}
