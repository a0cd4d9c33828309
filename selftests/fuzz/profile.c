// SPDX-License-Identifier: GPL-2.0
/* Any file is refused, or can be shown in every form, with JSON that parses, and written again. */
#include <getopt.h>
#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/mman.h>

#include "cmd/commands.h"
#include "cmd/report/print.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *show(void (*print)(FILE *, const struct report *), const struct view *view)
{
	struct report report = { view, view->cgroups, view->cgroups->next, { .top = 3 } };
	char *text = NULL;
	size_t size = 0;
	FILE *out = xcheck(open_memstream(&text, &size));

	print(out, &report);
	fclose(out);
	return text;
}

static void show_all(const struct view *view)
{
	char *text = show(report_json, view);
	json_t *json = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);

	if (!json)
		abort();
	json_decref(json);
	free(text);
	free(show(report_text, view));
	free(show(report_folded, view));
	if (!view->profile.branches)
		free(show(report_svg, view));
}

/* Whatever could be read can be written, and that can be read. */
static void write_again(const char *from)
{
	int fd = memfd_create("again", 0);
	char *file = xasprintf("/proc/self/fd/%d", fd);
	struct profile first = {}, second = {};

	profile_read(&first, from);
	first.host = first.host ?: xstrdup("none");
	if (profile_write(&first, file) || profile_read(&second, file) ||
	    first.samples != second.samples || first.stream_count != second.stream_count)
		abort();
	profile_free(&first);
	profile_free(&second);
	free(file);
	close(fd);
}

/* The reader takes a profile that is not compressed too, so mutations reach its parser. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("profile", 0);
	char *file = xasprintf("/proc/self/fd/%d", fd);
	struct view view;

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	if (!view_open(&view, file)) {
		show_all(&view);
		write_again(file);
		optind = 0;
		cmd_diff(6, (char *[]){ "diff", "--cgroup", "a", "--against", "b", file, NULL });
	}
	view_close(&view);
	free(file);
	close(fd);
	return 0;
}
