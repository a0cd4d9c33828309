// SPDX-License-Identifier: GPL-2.0
/* What the totals say about the counting itself. */
#include "cmd/stat/print/internal.h"
#include "event/sysfs.h"

static struct reading total(const struct node *node, size_t event, enum scope scope)
{
	return node_read(node, &node->whole, event, (struct view){ scope, SPAN_TOTAL });
}

void report_audit(struct report *report)
{
	struct output *out = report->table.out;
	const struct run *run = report->run;

	for (size_t event = 0; event < run->events->nr; event++) {
		u64 sum = 0;

		if (!run->counters[event].supported)
			continue;
		for (size_t i = 0; i < run->nr_nodes; i++)
			sum += total(run->nodes[i], event, SCOPE_OWN).count;
		if (report->options->format == FORMAT_JSON)
			json_audit(out, report->labels[event], sum, run->counters[event].advance);
		else
			output_printf(out, "# audit %s rows=%llu advance=%llu\n",
				      report->labels[event], sum, run->counters[event].advance);
	}
}

static bool never_ran(const struct run *run, size_t event)
{
	struct reading sum = {};

	for (size_t i = 0; i < run->nr_targets && !sum.running; i++) {
		struct reading reading = total(run->targets[i]->root, event, SCOPE_INCLUSIVE);

		sum.enabled |= reading.enabled;
		sum.running |= reading.running;
	}
	return !reading_counted(sum);
}

void report_warn(struct report *report)
{
	const struct event_list *events = report->run->events;
	bool warned = false;

	for (size_t i = 0; i < events->nr; i++) {
		size_t leader = events->events[i].leader;
		size_t size = event_group_size(events, leader);

		if (report->warned[leader] || !never_ran(report->run, i))
			continue;
		report->warned[leader] = true;
		warned = true;
		if (size > 1)
			pr_warn("the group of '%s' was not counted: its %zu events never had counters all at once; split it, or see 'cgperf status'",
				events->events[leader].label, size);
		else
			pr_warn("'%s' was not counted: no counter was free; see 'cgperf status'",
				events->events[i].label);
	}
	if (warned && watchdog_holds_counter())
		pr_warn(WATCHDOG_ADVICE);
}
