// SPDX-License-Identifier: GPL-2.0
/* Each line is a metric's expression: a, b, c and so on. They are loaded, chosen and worked out. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <jansson.h>

#include "metric/select.h"
#include "util/util.h"

static double count_at(void *metric, size_t index)
{
	assert(index < ((struct metric *)metric)->events.nr);
	return index;
}

static int write_metrics(const char *data, size_t size)
{
	char *text = xstrndup(data, size), *rest = text;
	int fd = memfd_create("metrics", 0);
	json_t *metrics = json_array();

	for (char name = 'a'; rest && name <= 'z'; name++)
		json_array_append_new(metrics, json_pack("{ss#ss}", "MetricName", &name, 1,
							 "MetricExpr", strsep(&rest, "\n")));
	json_dumpfd(metrics, fd, 0);
	json_decref(metrics);
	free(text);
	return fd;
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	struct event_error err = {};
	struct metric_table *table = metric_table_new();
	struct metric_list list = {};
	int fd = write_metrics(data, size);
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (metric_table_load(table, path, &err) ||
	    metric_list_select(&list, table, "a", NULL, &err))
		assert(err.text[0]);
	else
		assert(!isinf(metric_eval(list.metrics, count_at, list.metrics)));
	metric_list_free(&list);
	metric_table_free(table);
	close(fd);
	return 0;
}
