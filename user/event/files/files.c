// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "event/files/catalog.h"
#include "event/files/files.h"
#include "event/files/map.h"
#include "event/remark.h"
#include "util/json.h"

struct file_reader {
	files_metric_fn *take_metric;
	void *ctx;
	char *top;			/* the folder with the map, or NULL */
	json_t *standards;		/* the entries beside the map, by name in lower case */
	const struct pmu *pmu;		/* the kind of core that is being read for, or NULL */
	size_t nr_good;
	struct event_error first_fault;	/* it becomes the error if nothing is good */
	struct event_error *err;
};

/* This may return an error in reader->err, which ends the reading. */
typedef int entry_fn(struct file_reader *reader, struct file_entry *entry, size_t number);

/* Reading goes on after any error but a full table. */
static int note_fault(struct file_reader *reader, int code)
{
	if (code == -ENOSPC)
		return code;
	if (!reader->first_fault.text[0])
		reader->first_fault = *reader->err;
	else if (strcmp(reader->first_fault.text, reader->err->text))
		remark("%s", reader->err->text);
	return 0;
}

/* These describe the groups of metrics and the number of counters. */
static bool defines_nothing(const char *path)
{
	return !strcmp(basename(path), "metricgroups.json") ||
	       !strcmp(basename(path), "counter.json");
}

static int read_file(struct file_reader *reader, const char *path, entry_fn *take)
{
	struct event_error *err = reader->err;
	char why[sizeof(err->text)] = "";
	json_t *root = json_read_file(path, FILES_MAX_SIZE, why, sizeof(why));
	/* Intel's own files wrap the array. */
	json_t *entries = json_object_get(root, "Events") ?: root;
	int ret = 0;

	if (!root)
		ret = note_fault(reader, event_fail(err, -EINVAL, "%s: %s", path, why));
	else if (!json_is_array(entries) && !defines_nothing(path))
		ret = note_fault(reader, event_fail(err, -EINVAL,
						    "%s: expected an array of events and metrics",
						    path));
	for (size_t i = 0; !ret && i < json_array_size(entries); i++) {
		struct file_entry entry;

		entry_read(&entry, json_array_get(entries, i), path);
		ret = take(reader, &entry, i + 1);
		json_decref(entry.fields);
	}
	json_decref(root);
	return ret;
}

static int is_json(const struct dirent *file)
{
	return !fnmatch("*.json", file->d_name, FNM_PERIOD | FNM_CASEFOLD);
}

static int read_folder(struct file_reader *reader, const char *folder, entry_fn *take)
{
	struct dirent **files;
	int count = scandir(folder, &files, is_json, alphasort), ret = 0;

	if (count < 0)
		return event_fail(reader->err, -EINVAL, "%s: %s", folder, strerror(errno));
	if (count > FILES_MAX_COUNT)
		ret = event_fail(reader->err, -ENOSPC, "%s: more than %d files", folder,
				 FILES_MAX_COUNT);
	for (int i = 0; i < count; i++) {
		char *path = xasprintf("%s/%s", folder, files[i]->d_name);

		ret = ret ?: read_file(reader, path, take);
		free(path);
		free(files[i]);
	}
	free(files);
	return ret;
}

static char *lower_case(const char *name)
{
	char *copy = xstrdup(name);

	for (char *at = copy; *at; at++)
		*at = tolower((u8)*at);
	return copy;
}

static int keep_standard(struct file_reader *reader, struct file_entry *entry, size_t number)
{
	char *name = lower_case(entry_text(entry, *entry_text(entry, "EventName") ? "EventName" :
										    "MetricName"));

	if (!entry->fault.text[0])
		json_object_set(reader->standards, name, entry->fields);
	free(name);
	return 0;
}

/* Arm's files mostly just name the architecture's standard entries, and may change a field. */
static int inherit(struct file_reader *reader, struct file_entry *entry)
{
	if (!reader->standards) {
		reader->standards = xcheck(json_object());

		int ret = reader->top ? read_folder(reader, reader->top, keep_standard) : 0;

		if (ret)
			return ret;
	}

	char *name = lower_case(entry_text(entry, "ArchStdEvent"));
	json_t *standard = json_object_get(reader->standards, name);

	free(name);
	if (standard)
		return json_object_update_missing(entry->fields, standard);
	if (*entry_text(entry, "MetricExpr") && !*entry_text(entry, "MetricName"))
		json_object_set(entry->fields, "MetricName",
				json_object_get(entry->fields, "ArchStdEvent"));
	if (reader->top)
		return event_fail(reader->err, -ENOENT, "%s: no ArchStdEvent '%.100s' in %s",
				  entry->file, entry_text(entry, "ArchStdEvent"), reader->top);
	return event_fail(reader->err, -ENOENT,
			  "%s: ArchStdEvent needs the files beside " MAP_FILE "; leave this file in perf's tree",
			  entry->file);
}

static int count_result(struct file_reader *reader, int ret)
{
	reader->nr_good += !ret;
	return ret ? note_fault(reader, ret) : 0;
}

static int take_nameless(struct file_reader *reader, const struct file_entry *entry, size_t number)
{
	const char *fault = entry->fault.text;

	if (!*fault && *entry_text(entry, "MetricExpr"))
		fault = "MetricName is missing";
	if (!*fault && *entry_text(entry, "EventCode"))
		fault = "EventName is missing";
	if (!*fault)
		return 0;
	return note_fault(reader, event_fail(reader->err, -EINVAL, "%s: entry %zu: %s", entry->file,
					     number, fault));
}

static int take_entry(struct file_reader *reader, struct file_entry *entry, size_t number)
{
	int ret = *entry_text(entry, "ArchStdEvent") ? inherit(reader, entry) : 0;
	bool event = *entry_text(entry, "EventName"), metric = *entry_text(entry, "MetricName");

	if (ret && note_fault(reader, ret))
		return ret;
	if (!event && !metric)
		return take_nameless(reader, entry, number);
	if (reader->pmu && unit_is_default(entry_text(entry, "Unit")))
		json_object_set_new(entry->fields, "Unit", json_string(reader->pmu->name));

	ret = event ? count_result(reader, catalog_add(entry, reader->err)) : 0;
	if (ret || !metric)
		return ret;
	return count_result(reader, reader->take_metric ?
				    reader->take_metric(reader->ctx, entry, reader->err) : 0);
}

static int read_path(struct file_reader *reader, const char *path)
{
	struct stat info;

	if (!stat(path, &info) && S_ISDIR(info.st_mode))
		return read_folder(reader, path, take_entry);
	return read_file(reader, path, take_entry);
}

/*
 * Steps reader->pmu through the kinds of core that need folders of their own, as Arm's do.
 * Elsewhere there is one step, with no PMU: Intel's hybrid files give each entry a Unit.
 */
static bool next_kind(struct file_reader *reader, size_t *step, struct cpu_id *id)
{
	size_t count;
	const struct pmu *pmus = pmu_all(&count);

	reader->pmu = NULL;
	*id = cpu_id_read(0);
	if (!id->arm || pmu_count_cores() < 2)
		return !(*step)++;
	while (*step < count && !pmus[*step].cpus.count)
		++*step;
	if (*step == count)
		return false;
	reader->pmu = &pmus[(*step)++];
	*id = cpu_id_read(reader->pmu->cpus.cpus[0]);
	return true;
}

static int read_tree(struct file_reader *reader)
{
	struct cpu_id id;
	int ret = 0;

	for (size_t step = 0; !ret && next_kind(reader, &step, &id);) {
		char *folder = map_folder(reader->top, &id);

		if (folder)
			ret = read_folder(reader, folder, take_entry);
		else
			ret = note_fault(reader, event_fail(reader->err, -ENOENT,
							    "%s/" MAP_FILE " has no folder for this CPU, %s",
							    reader->top, id.text));
		free(folder);
	}
	return ret;
}

/* Returns the real path of the folder that @path is, or is in. */
static char *folder_of(const char *path)
{
	char *real = realpath(path, NULL);
	struct stat info;

	if (real && !stat(real, &info) && !S_ISDIR(info.st_mode))
		*strrchr(real, '/') = '\0';
	return real ?: xstrdup("");
}

/* A folder or file from within the tree is read for the kinds of core that the map gives it to. */
static int read_part(struct file_reader *reader, const char *path)
{
	char *given = folder_of(path);
	struct cpu_id id;
	bool suits = false;
	int ret = 0;

	for (size_t step = 0; !ret && next_kind(reader, &step, &id);) {
		char *folder = map_folder(reader->top, &id);

		if (folder && !strcmp(folder, given)) {
			ret = read_path(reader, path);
			suits = true;
		}
		free(folder);
	}
	if (!suits && map_has_folder(reader->top, given))
		remark("%s is for another CPU than this one, %s, so its numbers may mean something else here; give %s to have the folder chosen",
		       path, id.text, reader->top);
	free(given);
	return suits ? ret : read_path(reader, path);
}

int files_read(const char *path, files_metric_fn *take_metric, void *ctx, struct event_error *err)
{
	struct cpu_id id = cpu_id_read(0);
	struct file_reader reader = { .take_metric = take_metric, .ctx = ctx, .err = err };
	int ret;

	reader.top = map_below(path, &id);
	if (reader.top) {
		ret = read_tree(&reader);
	} else {
		reader.top = map_above(path);
		ret = reader.top ? read_part(&reader, path) : read_path(&reader, path);
	}
	json_decref(reader.standards);
	free(reader.top);

	const char *fault = reader.first_fault.text;

	if (!ret && !reader.nr_good && *fault)
		return event_fail(err, -EINVAL, "%s", fault);
	if (!ret && !reader.nr_good && !defines_nothing(path))
		return event_fail(err, -EINVAL,
				  "%s: expected an array of objects with MetricName or EventName, or a folder of such *.json files",
				  path);
	if (*fault)
		remark("%s", fault);
	return ret;
}

int files_read_events(const char *path)
{
	struct event_error err;

	return files_read(path, NULL, NULL, &err) ? pr_err("%s", err.text) : 0;
}
