// SPDX-License-Identifier: GPL-2.0
/* Any file is refused, or can be shown in every form, with JSON that parses. */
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
	free(show(report_svg, view));
}

/* The reader takes a profile that is not compressed too, so mutations reach its parser. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("profile", 0);
	char *file = xasprintf("/proc/self/fd/%d", fd);
	struct stacks stacks = {};
	struct view view;

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	if (!view_open(&view, file, &stacks)) {
		show_all(&view);
		optind = 0;
		cmd_diff(6, (char *[]){ "diff", "--cgroup", "a", "--against", "b", file, NULL });
	}
	view_close(&view);
	stacks_free(&stacks);
	free(file);
	close(fd);
	return 0;
}
