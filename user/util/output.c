// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/stat.h>

#include "util/output.h"
#include "util/text.h"

#define WRITE_SIZE	65536
#define STALL_MS	1000

int output_open(struct output *out, const char *path, bool append)
{
	if (!path || !strcmp(path, "-"))
		return 0;
	out->name = path;
	out->fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (append ? O_APPEND : O_TRUNC), 0666);
	out->opened = out->fd >= 0;
	return out->opened ? 0 : pr_err("cannot open %s: %s", path, strerror(errno));
}

/* Some file systems report a failed write only now. */
int output_close(struct output *out)
{
	if (out->opened && close(out->fd) && !out->error)
		return pr_err("cannot write to %s: %s", out->name, strerror(errno));
	return 0;
}

void output_grow(struct output *out, size_t length)
{
	out->size = 2 * (out->used + length) + 256;
	out->buffer = xreallocarray(out->buffer, out->size, 1);
}

void output_printf(struct output *out, const char *format, ...)
{
	locale_t before = uselocale(out->locale);
	char *text = NULL;
	va_list args;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	uselocale(before);
	output_text(out, xcheck(text));
	free(text);
}

void output_spaces(struct output *out, size_t count)
{
	memset(output_room(out, count), ' ', count);
	out->used += count;
}

void output_json_string(struct output *out, const char *safe)
{
	char *to = output_room(out, 2 * strlen(safe));

	for (; *safe; safe++) {
		if (*safe == '"' || *safe == '\\')
			*to++ = '\\';
		*to++ = *safe;
	}
	out->used = to - out->buffer;
}

static void digits(struct output *out, u64 value, int at_least)
{
	char text[20], *first = text + sizeof(text);

	for (; value || at_least > 0; value /= 10, at_least--)
		*--first = '0' + value % 10;
	output_bytes(out, first, text + sizeof(text) - first);
}

void output_plain(struct output *out, u64 value)
{
	digits(out, value, 1);
}

void output_u64(struct output *out, u64 value)
{
	if (out->locale)
		output_printf(out, "%'llu", value);
	else
		digits(out, value, 1);
}

void output_fixed(struct output *out, double value, int decimals)
{
	static const double powers[] = { 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9 };
	bool in_range = !signbit(value) && value < 1e18;
	u64 whole = in_range ? value : 0;
	double scaled = (value - whole) * powers[decimals];
	double fraction = rint(scaled);

	/* The product may have been rounded to a half, so only printf() can settle a tie. */
	if (out->locale || !in_range || fabs(scaled - fraction) == 0.5) {
		output_printf(out, "%'.*f", decimals, value);
		return;
	}

	bool carry = fraction == powers[decimals];

	digits(out, whole + carry, 1);
	if (decimals) {
		output_text(out, ".");
		digits(out, carry ? 0 : fraction, decimals);
	}
}

void output_seconds(struct output *out, u64 ns)
{
	digits(out, ns / NSEC_PER_SEC, 1);
	output_text(out, ".");
	digits(out, ns % NSEC_PER_SEC, 9);
}

static size_t padding(struct output *out, size_t start, size_t width)
{
	*output_room(out, 1) = '\0';

	size_t length = text_length(out->buffer + start);

	return length < width ? width - length : 0;
}

void output_align_left(struct output *out, size_t start, size_t width)
{
	output_spaces(out, padding(out, start, width));
}

void output_align_right(struct output *out, size_t start, size_t width)
{
	size_t length = out->used - start, count = padding(out, start, width);

	output_spaces(out, count);
	memmove(out->buffer + start + count, out->buffer + start, length);
	memset(out->buffer + start, ' ', count);
}

void output_trim(struct output *out)
{
	while (out->used && out->buffer[out->used - 1] == ' ')
		out->used--;
}

/* The caller may have blocked these signals, but a reader that stalls must not make it deaf. */
static bool wait_for_reader(int fd)
{
	sigset_t pending;

	while (!poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, STALL_MS)) {
		sigpending(&pending);
		if (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM))
			return false;
	}
	return true;
}

/* A pipe takes this much without blocking, and never mixes another writer's bytes into it. */
static size_t whole_lines(const char *text, size_t length)
{
	if (length <= PIPE_BUF)
		return length;

	const char *end = memrchr(text, '\n', PIPE_BUF);

	return end ? end + 1 - text : PIPE_BUF;
}

/* A file has no reader to wait for, and keeps a write of any size in one piece. */
static void write_all(struct output *out)
{
	struct stat info;
	bool is_file = !fstat(out->fd, &info) && S_ISREG(info.st_mode);

	for (size_t done = 0; done < out->used && !out->error;) {
		if (!is_file && !wait_for_reader(out->fd)) {
			out->error = EINTR;
			break;
		}

		const char *rest = out->buffer + done;
		size_t left = out->used - done;
		ssize_t count = write(out->fd, rest, is_file ? left : whole_lines(rest, left));

		if (count >= 0)
			done += count;
		else if (errno != EINTR && errno != EAGAIN)
			out->error = errno;
	}
	out->used = 0;
}

void output_end_line(struct output *out)
{
	output_text(out, "\n");
	if (out->used >= WRITE_SIZE && out->fd >= 0)
		write_all(out);
}

int output_flush(struct output *out)
{
	write_all(out);
	return out->error ? pr_err("cannot write to %s: %s", out->name, strerror(out->error)) : 0;
}

void output_free(struct output *out)
{
	if (out->locale)
		freelocale(out->locale);
	free(out->buffer);
}
