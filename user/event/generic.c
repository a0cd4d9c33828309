// SPDX-License-Identifier: GPL-2.0
/* The events whose names mean the same on every machine. */
#include <stdio.h>
#include <string.h>

#include "event/sources.h"
#include "util/parse.h"

#define HW(id, name, alias) \
	{ EVENT_KIND_HARDWARE, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id, name, alias }
#define SW(id, name, alias) \
	{ EVENT_KIND_SOFTWARE, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id, name, alias }
#define TOOL(id, name, alias)	{ EVENT_KIND_TOOL, 0, EVENT_TOOL_##id, name, alias }

static const struct symbol {
	enum event_kind kind;
	u32 type;
	u32 id;
	const char *name;
	const char *alias;
} symbols[] = {
	HW(CPU_CYCLES, "cycles", "cpu-cycles"),
	HW(INSTRUCTIONS, "instructions", NULL),
	HW(CACHE_REFERENCES, "cache-references", NULL),
	HW(CACHE_MISSES, "cache-misses", NULL),
	HW(BRANCH_INSTRUCTIONS, "branches", "branch-instructions"),
	HW(BRANCH_MISSES, "branch-misses", NULL),
	HW(BUS_CYCLES, "bus-cycles", NULL),
	HW(STALLED_CYCLES_FRONTEND, "stalled-cycles-frontend", "idle-cycles-frontend"),
	HW(STALLED_CYCLES_BACKEND, "stalled-cycles-backend", "idle-cycles-backend"),
	HW(REF_CPU_CYCLES, "ref-cycles", NULL),
	SW(CPU_CLOCK, "cpu-clock", NULL),
	SW(TASK_CLOCK, "task-clock", NULL),
	SW(PAGE_FAULTS, "page-faults", "faults"),
	SW(PAGE_FAULTS_MIN, "minor-faults", NULL),
	SW(PAGE_FAULTS_MAJ, "major-faults", NULL),
	SW(CONTEXT_SWITCHES, "context-switches", "cs"),
	SW(CGROUP_SWITCHES, "cgroup-switches", NULL),
	SW(CPU_MIGRATIONS, "cpu-migrations", "migrations"),
	SW(ALIGNMENT_FAULTS, "alignment-faults", NULL),
	SW(EMULATION_FAULTS, "emulation-faults", NULL),
	SW(DUMMY, "dummy", NULL),
	{ EVENT_KIND_SOFTWARE, CGPERF_TYPE_RUNQUEUE_WAIT, 0, "runqueue-wait", NULL },
	TOOL(DURATION, "duration_time", NULL),
	TOOL(USER_TIME, "user_time", NULL),
	TOOL(SYSTEM_TIME, "system_time", NULL),
};

/* A cache event is CACHE[-OPERATION][-RESULT]. Rows are in the kernel's order. */
#define SPELLINGS	5

static const char *const caches[PERF_COUNT_HW_CACHE_MAX][SPELLINGS] = {
	{ "L1-dcache", "l1-d", "l1d", "L1-data" },
	{ "L1-icache", "l1-i", "l1i", "L1-instruction" },
	{ "LLC", "L2" },
	{ "dTLB", "d-tlb", "Data-TLB" },
	{ "iTLB", "i-tlb", "Instruction-TLB" },
	{ "branch", "branches", "bpu", "btb", "bpc" },
	{ "node" },
};

static const char *const operations[PERF_COUNT_HW_CACHE_OP_MAX][SPELLINGS] = {
	{ "load", "loads", "read" },
	{ "store", "stores", "write" },
	{ "prefetch", "prefetches", "speculative-read", "speculative-load" },
};

static const char *const results[PERF_COUNT_HW_CACHE_RESULT_MAX][SPELLINGS] = {
	{ "refs", "Reference", "ops", "access" },
	{ "misses", "miss" },
};

static bool cache_can(u32 cache, u32 operation)
{
	if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
		return operation == PERF_COUNT_HW_CACHE_OP_READ;
	return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

/* Step over a word of @rows and the dash that joins it to the next; else -1. */
static int take_word(const char **text, const char *const rows[][SPELLINGS], size_t count)
{
	for (size_t row = 0; row < count; row++) {
		for (size_t i = 0; i < ARRAY_SIZE(rows[row]) && rows[row][i]; i++) {
			size_t length = strlen(rows[row][i]);

			if (strncasecmp(*text, rows[row][i], length))
				continue;

			const char *end = *text + length;

			if (!end[0] || (end[0] == '-' && end[1])) {
				*text = end + !!end[0];
				return row;
			}
		}
	}
	return -1;
}

static bool cache_find(const char *name, struct event *event)
{
	int cache = take_word(&name, caches, ARRAY_SIZE(caches));

	if (cache < 0)
		return false;

	int operation = take_word(&name, operations, ARRAY_SIZE(operations));
	int result = take_word(&name, results, ARRAY_SIZE(results));

	if (operation < 0)
		operation = take_word(&name, operations, ARRAY_SIZE(operations));
	if (operation < 0)
		operation = PERF_COUNT_HW_CACHE_OP_READ;
	if (result < 0)
		result = PERF_COUNT_HW_CACHE_RESULT_ACCESS;
	if (*name || !cache_can(cache, operation))
		return false;

	event->type = PERF_TYPE_HW_CACHE;
	event->config = cache | operation << 8 | result << 16;
	return true;
}

static bool cache_name(u64 config, char *buf, size_t size)
{
	u64 cache = config & 0xff, operation = config >> 8 & 0xff, result = config >> 16;

	if (cache >= ARRAY_SIZE(caches) || operation >= ARRAY_SIZE(operations) ||
	    result >= ARRAY_SIZE(results) || !cache_can(cache, operation))
		return false;
	snprintf(buf, size, "%s-%s%s", caches[cache][0], operations[operation][!result],
		 result ? "-misses" : "");
	return true;
}

static struct event symbol_event(const struct symbol *symbol)
{
	if (symbol->kind == EVENT_KIND_TOOL)
		return (struct event){ .tool = symbol->id };
	return (struct event){ .type = symbol->type, .config = symbol->id };
}

bool generic_find(const char *name, struct event *event)
{
	*event = (struct event){};
	for (const struct symbol *s = symbols; s < symbols + ARRAY_SIZE(symbols); s++) {
		if (!strcasecmp(name, s->name) || (s->alias && !strcasecmp(name, s->alias))) {
			*event = symbol_event(s);
			return true;
		}
	}
	if (name[0] == 'r' && parse_u64(name + 1, 16, &event->config)) {
		event->type = PERF_TYPE_RAW;
		return true;
	}
	return cache_find(name, event);
}

bool generic_name(const struct event *event, char *buf, size_t size)
{
	if (event->config1 || event->config2)
		return false;
	for (const struct symbol *s = symbols; s < symbols + ARRAY_SIZE(symbols); s++) {
		struct event known = symbol_event(s);

		known.exclude = event->exclude;
		if (event_same(&known, event)) {
			snprintf(buf, size, "%s", s->name);
			return true;
		}
	}
	if (event->type == PERF_TYPE_RAW) {
		snprintf(buf, size, "r%llx", event->config);
		return true;
	}
	return event->type == PERF_TYPE_HW_CACHE && cache_name(event->config, buf, size);
}

static void cache_for_each(event_name_fn visit, void *ctx)
{
	char name[EVENT_MAX_NAME];
	const struct event_name found = { .name = name };

	for (u64 cache = 0; cache < ARRAY_SIZE(caches); cache++)
		for (u64 operation = 0; operation < ARRAY_SIZE(operations); operation++)
			for (u64 result = 0; result < ARRAY_SIZE(results); result++)
				if (cache_name(cache | operation << 8 | result << 16,
					       name, sizeof(name)))
					visit(ctx, &found);
}

void generic_for_each(enum event_kind kind, event_name_fn visit, void *ctx)
{
	if (kind == EVENT_KIND_CACHE)
		cache_for_each(visit, ctx);
	for (const struct symbol *s = symbols; s < symbols + ARRAY_SIZE(symbols); s++)
		if (s->kind == kind)
			visit(ctx, &(struct event_name){ .name = s->name, .alias = s->alias });
}
