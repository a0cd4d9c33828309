// SPDX-License-Identifier: GPL-2.0
/* {"core": {"events": [NAME | [NAME...]...], "custom_events": [{name, type, config}...]}} */
#include <errno.h>
#include <stdint.h>
#include <string.h>

#include "cmd/serve/cadvisor.h"
#include "event/parse.h"
#include "util/json.h"
#include "util/parse.h"

static int read_custom(json_t *entry, struct event *event, struct event_error *err)
{
	__u64 *words[] = { &event->config, &event->config1, &event->config2 };
	json_t *type = json_object_get(entry, "type"), *config = json_object_get(entry, "config");
	size_t nr_words = json_array_size(config);

	*event = (struct event){ .label = (char *)json_string_value(json_object_get(entry, "name")) };
	if (!event->label || !*event->label)
		return event_fail(err, -EINVAL, "it needs a \"name\"");
	if (type && (!json_is_integer(type) || (u64)json_integer_value(type) > UINT32_MAX))
		return event_fail(err, -EINVAL, "the \"type\" of '%s' must be a PMU's number",
				  event->label);
	if (!nr_words || nr_words > ARRAY_SIZE(words))
		return event_fail(err, -EINVAL, "the \"config\" of '%s' must have 1 to 3 strings",
				  event->label);
	for (size_t i = 0; i < nr_words; i++)
		if (!parse_u64(json_string_value(json_array_get(config, i)) ?: "", 0, words[i]))
			return event_fail(err, -EINVAL,
					  "config[%zu] of '%s' must be a number in a string, such as \"0x2\"",
					  i, event->label);
	event->type = json_integer_value(type);
	event->exclude = event_default_exclude(event->type);
	return 0;
}

static int read_customs(json_t *entries, struct event_list *customs, struct event_error *err)
{
	if (entries && !json_is_array(entries) && !json_is_null(entries))
		return event_fail(err, -EINVAL, "core.custom_events is not an array");
	for (size_t i = 0; i < json_array_size(entries); i++) {
		struct event event;
		int ret = read_custom(json_array_get(entries, i), &event, err) ?:
			  event_list_add(customs, &event, err);

		if (ret)
			return event_fail(err, ret, "core.custom_events[%zu]: %s", i, err->text);
	}
	return 0;
}

static int add_name(struct event_list *list, json_t *entry, const struct event_list *customs,
		    struct event_error *err)
{
	const char *name = json_string_value(entry);

	if (!name)
		return event_fail(err, -EINVAL, "expected an event's name");
	for (size_t i = 0; i < customs->nr; i++)
		if (!strcmp(name, customs->events[i].label))
			return event_list_add(list, &customs->events[i], err);

	size_t first = list->nr;
	int ret = event_list_parse(list, name, err);

	for (size_t i = first; !ret && i < list->nr; i++)
		if (list->events[i].tool)
			ret = event_fail(err, -EINVAL, "%s is not counted by cgroup",
					 list->events[i].label);
	return ret;
}

static int add_group(struct event_list *list, json_t *names, size_t number,
		     const struct event_list *customs, struct event_error *err)
{
	size_t leader = list->nr;

	if (!json_array_size(names))
		return event_fail(err, -EINVAL, "core.events[%zu]: the group is empty", number);
	for (size_t i = 0; i < json_array_size(names); i++) {
		int ret = add_name(list, json_array_get(names, i), customs, err);

		if (ret)
			return event_fail(err, ret, "core.events[%zu][%zu]: %s", number, i,
					  err->text);
	}
	for (size_t i = leader; i < list->nr; i++) {
		list->events[i].leader = leader;
		list->events[i].grouped = true;
		list->events[i].pinned = list->events[leader].pinned;
	}
	return 0;
}

static int read_core(struct event_list *list, json_t *core, struct event_error *err)
{
	json_t *entries = json_object_get(core, "events");
	struct event_list customs = {};
	int ret = read_customs(json_object_get(core, "custom_events"), &customs, err);

	if (!ret && !json_array_size(entries))
		ret = event_fail(err, -EINVAL, "core.events must be an array of events");
	for (size_t i = 0; !ret && i < json_array_size(entries); i++) {
		json_t *entry = json_array_get(entries, i);

		if (json_is_array(entry))
			ret = add_group(list, entry, i, &customs, err);
		else if (add_name(list, entry, &customs, err))
			ret = event_fail(err, -EINVAL, "core.events[%zu]: %s", i, err->text);
	}
	event_list_free(&customs);
	return ret;
}

int cadvisor_load(struct event_list *list, const char *path)
{
	struct event_error err;
	json_t *root = json_read_file(path, CADVISOR_MAX_FILE, err.text, sizeof(err.text));
	int ret = root ? read_core(list, json_object_get(root, "core"), &err) : -1;

	if (!ret && json_array_size(json_object_get(json_object_get(root, "uncore"), "events")))
		pr_warn("%s: uncore events cannot count by cgroup, and are left out", path);
	json_decref(root);
	return ret ? pr_err("%s: %s", path, err.text) : 0;
}
