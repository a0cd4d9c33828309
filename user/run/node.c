// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cgroup/mount.h"
#include "run/node.h"

/* One of the module's rows as it last came: its values, and then the idle task's, if any. */
struct known_row {
	u64 cgroup, thread;
	u32 kind, cpu;
	size_t nr_values;
	u64 values[];
};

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

struct node *node_new(const struct target *target, struct node *parent, u64 id, char *path)
{
	struct node *node = xcalloc(1, sizeof(*node));
	const char *slash = target->tree ? strrchr(path, '/') : NULL;

	node->id = id;
	node->path = path;
	node->name = slash && slash[1] ? slash + 1 : path;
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
		char *path = cgroup_path_join(parent->path,
					      kind == NODE_OVERFLOW ? "[overflow]" : "[removed]");

		parent->made_up[kind] = node_new(parent->target, parent, 0, path);
		parent->made_up[kind]->kind = kind;
	}
	return parent->made_up[kind];
}

static void empty_part(struct part *part)
{
	tdestroy(part->rows, free);
	free(part->data);
	free(part->values);
	free(part->idle);
	free(part->gaps);
}

static void free_part(void *part)
{
	empty_part(part);
	free(part);
}

static void drop_waits(struct node *node)
{
	for (enum scope scope = 0; scope < SCOPES; scope++) {
		waits_free(node->waits[scope]);
		node->waits[scope] = NULL;
	}
}

void node_free(struct node *node)
{
	drop_waits(node);
	tdestroy(node->part_tree, free_part);
	free(node->parts);
	empty_part(&node->whole);
	free(node->families);
	free(node->children);
	free(node->path);
	free(node->raw_path);
	free(node->real_path);
	free(node->stalls);
	if (node->names)
		names_free(node->names);
	free(node->names);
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
	case PART_IDLE:
		return "[idle]";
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

static void gain(struct node *node, struct part *part, enum scope scope, const u64 *counts)
{
	add(node, now(node, with_values(node, part), scope), counts);
	node->changed = true;
}

/* Adds to a part's own counts, and so to the same part of each ancestor unless it is a thread's. */
static void gain_own(struct node *node, struct part *part, const u64 *counts, enum split split)
{
	bool whole = part == &node->whole;

	gain(node, part, SCOPE_OWN, counts);
	gain(node, part, SCOPE_INCLUSIVE, counts);
	if (!whole && split == SPLIT_THREAD)
		return;
	for (struct node *above = node->parent; above; above = above->parent)
		gain(above, whole ? &above->whole : node_part(above, part->key), SCOPE_INCLUSIVE,
		     counts);
}

static void gain_idle(const struct node *node, struct part *part, const u64 *counts)
{
	if (!part->idle)
		part->idle = xcalloc(2 * width(node), sizeof(u64));
	add(node, part->idle, counts);
}

static int compare_rows(const void *left, const void *right)
{
	const struct known_row *a = left, *b = right;

	return COMPARE(a->cpu, b->cpu) ?: COMPARE(a->kind, b->kind) ?:
	       COMPARE(a->thread, b->thread) ?: COMPARE(a->cgroup, b->cgroup) ?:
	       COMPARE(a->nr_values, b->nr_values);
}

/* A row that is new was all zeros. */
static struct known_row *find_row(struct part *part, const struct reply_row *row)
{
	struct known_row key = { row->cgroup, row->thread, row->kind, row->cpu,
				 row->values.count + row->idle.count };
	struct known_row **slot = xcheck(tsearch(&key, &part->rows, compare_rows));

	if (*slot == &key) {
		*slot = xcalloc(1, sizeof(key) + key.nr_values * sizeof(u64));
		**slot = key;
	}
	return *slot;
}

/* Brings @known up to date, and returns whether there are any @gains. */
static bool take_gains(u64 *known, const struct reply_values *values, u64 *gains)
{
	u64 any = 0;

	for (size_t i = 0; i < values->count; i++) {
		gains[i] = reply_value(values, i) - known[i];
		known[i] += gains[i];
		any |= gains[i];
	}
	return any;
}

void node_take_row(struct node *node, struct part *part, const struct reply_row *row,
		   enum split split)
{
	struct known_row *known = find_row(part, row);
	u64 gains[LAYOUT_MAX_WIDTH];

	if (take_gains(known->values, &row->values, gains)) {
		gain_own(node, part, gains, split);
		if (part != &node->whole)
			gain_own(node, &node->whole, gains, split);
	}
	if (take_gains(known->values + width(node), &row->idle, gains)) {
		gain_idle(node, part, gains);
		if (part != &node->whole)
			gain_idle(node, &node->whole, gains);
	}
}

static void gain_waits(struct node *node, enum scope scope, const struct reply_waits *reply)
{
	if (!node->waits[scope])
		node->waits[scope] = xcalloc(1, sizeof(struct waits));
	waits_add(node->waits[scope], reply, scope == SCOPE_OWN);
	node->changed = true;
}

void node_take_waits(struct node *node, const struct reply_waits *reply)
{
	gain_waits(node, SCOPE_OWN, reply);
	for (; node; node = node->parent)
		gain_waits(node, SCOPE_INCLUSIVE, reply);
}

void node_sum_neighbours(const struct node *node, enum scope scope, struct waits *sum)
{
	if (node->waits[SCOPE_OWN])
		waits_add_neighbours(sum, node->waits[SCOPE_OWN]);
	for (size_t i = 0; scope == SCOPE_INCLUSIVE && node->waits[scope] && i < node->nr_children; i++)
		node_sum_neighbours(node->children[i], scope, sum);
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

static void mark_part(const struct node *node, struct part *part)
{
	if (part->values)
		memcpy(marked(node, part, 0), now(node, part, 0), SCOPES * width(node) * sizeof(u64));
	if (part->idle)
		memcpy(part->idle + width(node), part->idle, width(node) * sizeof(u64));
}

void node_mark(struct node *node)
{
	if (!node->changed)
		return;
	node->changed = false;
	drop_waits(node);
	mark_part(node, &node->whole);
	for (size_t i = 0; i < node->nr_parts; i++)
		mark_part(node, node->parts[i]);
}

/* Takes the own counts of @part out of @from, and out of all that includes it. */
static void subtract_part(struct node *node, const struct part *part, struct part *from,
			  enum split split)
{
	u64 losses[LAYOUT_MAX_WIDTH];

	if (!part->values)
		return;
	for (size_t i = 0; i < width(node); i++)
		losses[i] = -now(node, part, SCOPE_OWN)[i];
	gain_own(node, from, losses, split);
}

/* The next snapshot adds the counts of @part to @dest. They must not show in a second interval. */
static void move_baseline(struct node *node, const struct part *part, struct part *dest)
{
	if (!part->values)
		return;
	with_values(node, dest);
	for (enum scope scope = 0; scope < SCOPES; scope++)
		add(node, marked(node, dest, scope), marked(node, part, SCOPE_OWN));
}

void node_fold_threads(struct node *node)
{
	size_t kept = 0;

	/* Making [exited] adds to the array, so its length is read each time. */
	for (size_t i = 0; i < node->nr_parts; i++) {
		struct part *part = node->parts[i];

		if (!part->thread || !part->thread->gone) {
			node->parts[kept++] = part;
			continue;
		}
		move_baseline(node, part, node_part(node, PART_EXITED));
		subtract_part(node, part, &node->whole, SPLIT_THREAD);
		tdelete(part, &node->part_tree, compare_keys);
		free_part(part);
	}
	node->nr_parts = kept;
}

void node_fold(struct node *node, struct node *ancestor, enum split split)
{
	if (!node->whole.values)
		return;

	struct node *dest = node_made_up(ancestor, NODE_REMOVED);

	move_baseline(node, &node->whole, &dest->whole);
	subtract_part(node, &node->whole, &node->whole, split);
	for (size_t i = 0; i < node->nr_parts; i++) {
		struct part *part = node->parts[i];

		move_baseline(node, part,
			      node_part(dest, split == SPLIT_THREAD ? PART_EXITED : part->key));
		subtract_part(node, part, part, split);
	}
}

bool node_has_cgroups(const struct node *node)
{
	/* Cgroups sort before made-up nodes. */
	return node->nr_children && node->children[0]->kind == NODE_CGROUP;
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
	if (view.span == SPAN_INTERVAL && !node->changed)
		return false;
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
