// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cgroup/mount.h"
#include "run/node.h"

/* A part's values are four rows: each scope as it is now, then as it was at the mark. */
static size_t width(const struct node *node)
{
	return node->target->layout->width;
}

static u64 *now(const struct node *node, const struct part *part, enum scope scope)
{
	return part->values + scope * width(node);
}

static u64 *marked(const struct node *node, const struct part *part, enum scope scope)
{
	return part->values + (SCOPES + scope) * width(node);
}

static void add(const struct node *node, u64 *to, const u64 *from)
{
	for (size_t i = width(node); i--;)
		to[i] += from[i];
}

/* Values wait for their first count, since most cgroups of a large tree are idle. */
static struct part *with_values(const struct node *node, struct part *part)
{
	if (!part->values)
		part->values = xcalloc(2 * SCOPES * width(node), sizeof(u64));
	return part;
}

/* The whole, then each part; NULL after the last. */
static struct part *nth_part(struct node *node, size_t index)
{
	if (!index)
		return &node->whole;
	return index <= node->nr_parts ? node->parts[index - 1] : NULL;
}

struct node *node_new(const struct target *target, struct node *parent)
{
	struct node *node = xcalloc(1, sizeof(*node));

	node->target = target;
	node->parent = parent;
	if (parent) {
		node->depth = parent->depth + 1;
		*APPEND(parent->children, parent->nr_children) = node;
		parent->children_unsorted = true;
	}
	return node;
}

struct node *node_made_up(struct node *parent, enum node_kind kind)
{
	if (!parent->made_up[kind]) {
		struct node *node = node_new(parent->target, parent);

		node->kind = kind;
		node->name = kind == NODE_OVERFLOW ? "[overflow]" : "[removed]";
		node->label = cgroup_path_join(parent->path, node->name);
		node->path = node->label;
		parent->made_up[kind] = node;
	}
	return parent->made_up[kind];
}

static void free_part(void *entry)
{
	struct part *part = entry;

	free(part->data);
	free(part->values);
	free(part->idle);
	free(part);
}

void node_free(struct node *node)
{
	tdestroy(node->part_tree, free_part);
	free(node->parts);
	free(node->whole.data);
	free(node->whole.values);
	free(node->whole.idle);
	free(node->children);
	free(node->label);
	free(node);
}

static int compare_keys(const void *a, const void *b)
{
	return COMPARE(((const struct part *)a)->key, ((const struct part *)b)->key);
}

struct part *node_find_part(const struct node *node, u64 key)
{
	struct part **found = tfind(&(struct part){ .key = key }, &node->part_tree, compare_keys);

	return found ? *found : NULL;
}

struct part *node_part(struct node *node, u64 key)
{
	struct part *part = node_find_part(node, key);

	if (part)
		return part;
	part = xcalloc(1, sizeof(*part));
	part->key = key;
	xcheck(tsearch(part, &node->part_tree, compare_keys));
	*APPEND(node->parts, node->nr_parts) = part;
	node->parts_unsorted = true;
	return part;
}

const char *part_label(u64 key)
{
	switch (key) {
	case PART_HIDDEN:
		return "[hidden]";
	case PART_EXITED:
		return "[exited]";
	case PART_OVERFLOW:
		return "[overflow]";
	default:
		return NULL;
	}
}

void node_clear(struct node *node)
{
	struct part *part = NULL;

	node->seen = false;
	for (size_t i = 0; (part = nth_part(node, i)); i++) {
		if (part->values)
			memset(part->values, 0, SCOPES * width(node) * sizeof(u64));
		if (part->idle)
			memset(part->idle, 0, width(node) * sizeof(u64));
	}
}

void node_add_row(struct node *node, struct part *part, const struct reply_row *row)
{
	u64 *own = now(node, with_values(node, part), SCOPE_OWN);

	for (size_t i = 0; i < row->values.count; i++)
		own[i] += reply_value(&row->values, i);
	if (row->idle.count && !part->idle)
		part->idle = xcalloc(2 * width(node), sizeof(u64));
	for (size_t i = 0; i < row->idle.count; i++)
		part->idle[i] += reply_value(&row->idle, i);
}

void node_sum(struct node *node, enum split split)
{
	struct node *parent = node->parent;
	struct part *part = NULL;

	for (size_t i = 0; (part = nth_part(node, i)); i++) {
		if (!part->values)
			continue;

		u64 *inclusive = now(node, part, SCOPE_INCLUSIVE);

		add(node, inclusive, now(node, part, SCOPE_OWN));
		if (!parent || (i && split == SPLIT_THREAD))
			continue;

		struct part *above = i ? node_part(parent, part->key) : &parent->whole;

		add(node, now(parent, with_values(parent, above), SCOPE_INCLUSIVE), inclusive);
	}
}

static int compare_parts(const void *a, const void *b)
{
	return compare_keys(*(struct part *const *)a, *(struct part *const *)b);
}

/* A name repeats when a cgroup is removed and made again within one interval. */
static int compare_children(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;

	return COMPARE(a->kind, b->kind) ?: strcmp(a->name, b->name) ?: COMPARE(a->id, b->id);
}

void node_sort(struct node *node)
{
	if (node->children_unsorted)
		qsort(node->children, node->nr_children, sizeof(*node->children), compare_children);
	if (node->parts_unsorted)
		qsort(node->parts, node->nr_parts, sizeof(*node->parts), compare_parts);
	node->children_unsorted = false;
	node->parts_unsorted = false;
}

void node_mark(struct node *node)
{
	struct part *part = NULL;

	for (size_t i = 0; (part = nth_part(node, i)); i++) {
		if (part->values)
			memcpy(marked(node, part, 0), now(node, part, 0),
			       SCOPES * width(node) * sizeof(u64));
		if (part->idle)
			memcpy(part->idle + width(node), part->idle, width(node) * sizeof(u64));
	}
}

/* @heir is about to jump by these counts, which must not show in a second interval. */
static void bequeath(struct node *node, const struct part *part, struct part *heir)
{
	if (!part->values)
		return;
	with_values(node, heir);
	for (enum scope scope = 0; scope < SCOPES; scope++)
		add(node, marked(node, heir, scope), marked(node, part, SCOPE_OWN));
}

void node_fold_threads(struct node *node)
{
	size_t kept = 0;

	/* Making the heir adds to the array, so its length is read each time. */
	for (size_t i = 0; i < node->nr_parts; i++) {
		struct part *part = node->parts[i];

		if (!part->thread || !part->thread->gone) {
			node->parts[kept++] = part;
			continue;
		}
		bequeath(node, part, node_part(node, PART_EXITED));
		tdelete(part, &node->part_tree, compare_keys);
		free_part(part);
	}
	node->nr_parts = kept;
}

void node_fold(struct node *node, struct node *survivor, enum split split)
{
	if (!node->whole.values)
		return;

	struct node *heir = node_made_up(survivor, NODE_REMOVED);

	bequeath(node, &node->whole, &heir->whole);
	for (size_t i = 0; i < node->nr_parts; i++) {
		struct part *part = node->parts[i];

		bequeath(node, part,
			 node_part(heir, split == SPLIT_THREAD ? PART_EXITED : part->key));
	}
}

bool node_has_event(const struct node *node, size_t event)
{
	const bool *chosen = node->target->layout->chosen;

	return !chosen || chosen[event];
}

static u64 value_at(const struct node *node, const struct part *part, struct view view,
		    size_t index)
{
	u64 value = now(node, part, view.scope)[index];
	u64 base = view.span == SPAN_INTERVAL ? marked(node, part, view.scope)[index] : 0;

	return value > base ? value - base : 0;
}

static u64 idle_at(const struct node *node, const struct part *part, struct view view, size_t index)
{
	if (!part->idle)
		return 0;
	return part->idle[index] - (view.span == SPAN_INTERVAL ? part->idle[width(node) + index] : 0);
}

struct reading node_read(const struct node *node, const struct part *part, size_t event,
			 struct view view)
{
	struct column column = node->target->layout->columns[event];

	if (!part || !part->values || !column.count)
		return (struct reading){};
	return (struct reading){
		.count = value_at(node, part, view, column.count),
		.enabled = value_at(node, part, view, column.times),
		.running = value_at(node, part, view, column.times + 1),
		.idle_count = idle_at(node, part, view, column.count),
		.idle_enabled = idle_at(node, part, view, column.times),
		.idle_running = idle_at(node, part, view, column.times + 1),
	};
}

bool node_active(const struct node *node, const struct part *part, struct view view)
{
	for (size_t i = 0; part && part->values && i < width(node); i++)
		if (value_at(node, part, view, i))
			return true;
	return false;
}

static unsigned __int128 scale(u64 count, u64 enabled, u64 running)
{
	if (!running || running >= enabled)
		return count;
	return ((unsigned __int128)count * enabled + running / 2) / running;
}

/*
 * An idle CPU counts at quite another rate than a busy one, and a group's turns may have
 * fallen mostly in either. So each is scaled by its own times.
 */
u64 reading_scaled(struct reading reading)
{
	unsigned __int128 scaled =
		scale(reading.count - reading.idle_count, reading.enabled - reading.idle_enabled,
		      reading.running - reading.idle_running) +
		scale(reading.idle_count, reading.idle_enabled, reading.idle_running);

	return scaled > ~0ULL ? ~0ULL : scaled;
}

void reading_add(struct reading *sum, struct reading reading)
{
	sum->count += reading.count;
	sum->enabled += reading.enabled;
	sum->running += reading.running;
	sum->idle_count += reading.idle_count;
	sum->idle_enabled += reading.idle_enabled;
	sum->idle_running += reading.idle_running;
}

void thread_free(void *thread)
{
	free(((struct thread *)thread)->name);
	free(thread);
}
