// SPDX-License-Identifier: GPL-2.0
/* Any text is a list of events in whole groups, or is refused with a reason. */
#include <assert.h>
#include <stdlib.h>

#include "event/event.h"
#include "event/names.h"
#include "event/parse.h"
#include "util/util.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	char *text = xstrndup(data, size), described[1024];
	struct event_list list = {};
	struct event_error err = {};

	if (event_list_parse(&list, text, &err))
		assert(!list.nr && err.text[0]);
	else
		assert(list.nr);
	for (size_t i = 0; i < list.nr; i += event_group_size(&list, i))
		assert(list.events[i].leader == i);
	for (size_t i = 0; i < list.nr; i++) {
		assert(list.events[i].label && list.events[i].unit);
		event_describe(&list.events[i], described, sizeof(described));
	}
	event_list_free(&list);
	free(text);
	return 0;
}
