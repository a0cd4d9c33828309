// SPDX-License-Identifier: GPL-2.0
/*
 * Lines of KEY=VALUE make a file of perf's JSON, and any other line begins a new entry. It is
 * loaded on a hybrid machine. Each event and metric then works, or is refused with a reason.
 */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>

#include "../unit/sysfs.h"
#include "event/files/catalog.h"
#include "event/parse.h"
#include "metric/select.h"

static const char *const hybrid[][2] = {
	{ PMU("cpu_core/type"), "4" },
	{ PMU("cpu_core/cpus"), "0" },
	{ PMU("cpu_core/format/event"), "config:0-7" },
	{ PMU("cpu_core/format/umask"), "config:8-15" },
	{ PMU("cpu_core/format/offcore_rsp"), "config1:0-63" },
	{ PMU("cpu_core/events/slots"), "event=0,umask=4" },
	{ PMU("cpu_atom/type"), "10" },
	{ PMU("cpu_atom/cpus"), "1" },
	{ PMU("cpu_atom/format/event"), "config:0-7" },
};

static int write_entries(const char *data, size_t size)
{
	char *text = xstrndup(data, size), *rest = text;
	json_t *entries = json_pack("[{}]");
	int fd = memfd_create("entries", 0);

	while (rest) {
		char *value = strsep(&rest, "\n"), *key = strsep(&value, "=");
		json_t *last = json_array_get(entries, json_array_size(entries) - 1);

		if (value)
			json_object_set_new(last, key, json_string(value));
		else
			json_array_append_new(entries, json_object());
	}
	json_dumpfd(entries, fd, 0);
	json_decref(entries);
	free(text);
	return fd;
}

static void use_all(const struct metric_table *table)
{
	struct metric_list metrics = {};
	struct event_list events = {};
	const struct metric_def *def;

	for (size_t i = 0; catalog_get(i); i++) {
		struct event_error err = {};

		assert(!event_list_parse(&events, catalog_get(i)->name, &err) || err.text[0]);
	}
	for (size_t i = 0; (def = metric_table_get(table, i)); i++) {
		struct event_error err = {};

		if (def->file && metric_list_add(&metrics, table, def, NULL, &err))
			assert(err.text[0]);
	}
	event_list_free(&events);
	metric_list_free(&metrics);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	struct metric_table *table = metric_table_new();
	int fd = write_entries(data, size);
	struct event_error err = {};
	char path[32];

	if (!sysfs_root)
		machine_make(hybrid, ARRAY_SIZE(hybrid));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (metric_table_load(table, path, &err))
		assert(err.text[0]);
	else
		use_all(table);
	metric_table_free(table);
	catalog_clear();
	close(fd);
	return 0;
}
