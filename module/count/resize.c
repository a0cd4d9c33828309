// SPDX-License-Identifier: GPL-2.0
/*
 * How large a CPU's two tables are. They start small, and the drain replaces the one that
 * is not in use when the CPU's work calls for another size. Under cgperf_count_lock.
 */
#include <linux/jiffies.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "base/locks.h"
#include "base/params.h"
#include "count/resize.h"

/* A table that is half full sooner than this may be full before the drain gets to it. */
#define RISKY_NS	(20 * NSEC_PER_MSEC)
/* And sooner than this, it is drained too often. */
#define TOO_SOON_NS	(200 * NSEC_PER_MSEC)
/* A table shrinks if no more than an eighth has been used for this long. */
#define UNUSED_JIFFIES	(2 * HZ)

/* An owner that waits takes several times the room. */
static size_t within_limits(const struct cgperf_cpu *cpu, size_t size)
{
	size_t least = rcu_access_pointer(cpu->wait.waiters) ? SZ_256K : SZ_64K;

	return min(max(size, least), (size_t)READ_ONCE(cgperf_params.slot_kb) * SZ_1K);
}

/*
 * Give the table of @side, which must be empty and not in use, the size that is wanted. If
 * there is no memory for that, the old one serves on. Returns whether it has grown.
 */
bool cgperf_tables_resize(struct cgperf_cpu *cpu, unsigned int side)
{
	struct cgperf_table *old = cpu->tables.sides[side], *table;
	size_t old_size = old ? cgperf_table_size(old) : 0;

	lockdep_assert_held(&cgperf_count_lock);

	if (old_size == cpu->tables.size)
		return false;
	table = cgperf_table_alloc(cpu->id, side, cpu->tables.size, cpu->unsupported);
	pr_debug("CPU %u: %s table of %zu KiB\n", cpu->id, table ? "has a" : "gets no",
		 cpu->tables.size / SZ_1K);
	if (!table) {
		cpu->tables.size = old_size;
		return false;
	}
	cpu->tables.sides[side] = table;
	vfree(old);
	return cpu->tables.size > old_size;
}

int cgperf_tables_alloc(struct cgperf_cpu *cpu)
{
	cpu->tables.size = cpu->tables.size ?: within_limits(cpu, 0);
	for (unsigned int side = 0; side < ARRAY_SIZE(cpu->tables.sides); side++) {
		if (!cpu->tables.sides[side])
			cgperf_tables_resize(cpu, side);
		if (!cpu->tables.sides[side])
			return -ENOMEM;
	}
	return 0;
}

void cgperf_tables_free(struct cgperf_cpu *cpu)
{
	for (unsigned int side = 0; side < ARRAY_SIZE(cpu->tables.sides); side++) {
		vfree(cpu->tables.sides[side]);
		cpu->tables.sides[side] = NULL;
	}
	cpu->tables.size = 0;
}

/* If it holds little but its owners, they may be cgroups that run only once, which no size helps. */
static bool is_too_small(const struct cgperf_table *table)
{
	bool mostly_owners = table->end - table->high < 2 * (table->low - table->start);

	return table->half_full_at &&
	       (table->spilled || table->lost_waits ||
		table->half_full_at - table->began < (mostly_owners ? RISKY_NS : TOO_SOON_NS));
}

/* Choose the size by how the CPU's retired table was used. Returns whether that was too small. */
bool cgperf_tables_review(struct cgperf_cpu *cpu)
{
	const struct cgperf_table *table = cpu->tables.retired;
	size_t size = cgperf_table_size(table), used = size - cgperf_table_room(table);
	bool too_small = is_too_small(table);
	size_t wanted = cpu->tables.size;

	if (too_small)
		wanted = max(wanted, 4 * size);
	if (used > size / 8 || wanted > size)
		cpu->tables.needed_at = jiffies;
	else if (time_after(jiffies, cpu->tables.needed_at + UNUSED_JIFFIES))
		wanted = size / 4;

	cpu->tables.size = within_limits(cpu, wanted);
	return too_small;
}
