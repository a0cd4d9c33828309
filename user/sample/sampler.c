// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "sample/sampler.h"
#include "util/parse.h"

struct ring_totals {
	u64 count;
	u64 time_enabled;
	u64 time_running;
	u64 lost;
};

struct ring {
	u32 cpu;
	int fd;
	struct perf_event_mmap_page *page;
	struct ring_totals totals;	/* at the last look */
};

struct pending {
	u64 time;
	u64 serial;
	struct perf_event_header *record;
};

static int open_event(struct perf_event_attr *attr, int cpu)
{
	attr->size = sizeof(*attr);
	return syscall(SYS_perf_event_open, attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

bool sampler_has_event(u32 type, u64 config)
{
	struct perf_event_attr attr = {
		.type = type,
		.config = config,
		.disabled = 1,
		.sample_period = 1000000,
	};
	int fd = open_event(&attr, sched_getcpu());

	if (fd < 0)
		return false;
	close(fd);
	return true;
}

static size_t mapped_size(const struct sampler *sampler)
{
	return (sampler->pages + 1) * getpagesize();
}

static const char *open_hint(int error)
{
	switch (error) {
	case EACCES:
	case EPERM:
		return "sampling every CPU takes root, or CAP_PERFMON";
	case ENOENT:
		return "this machine does not have the event";
	case EOPNOTSUPP:
		return "its PMU cannot sample it, or not with these modifiers";
	case EINVAL:
		return "the kernel refuses the event or its period, or lacks CONFIG_CGROUP_PERF";
	case EMFILE:
		return "it takes a descriptor for each CPU; raise 'ulimit -n'";
	default:
		return strerror(error);
	}
}

static int add_ring(struct sampler *sampler, u32 cpu)
{
	/* On an edge, since newer kernels poll a pinned event with no counter as a lasting error. */
	struct epoll_event readable = { .events = EPOLLIN | EPOLLET };
	int fd = open_event(&sampler->attr, cpu);

	/* The CPU has just gone offline. */
	if (fd < 0 && errno == ENODEV && sampler->ring_count)
		return 0;
	if (fd < 0)
		return pr_err("cannot sample %s on CPU %u: %s", sampler->label, cpu,
			      open_hint(errno));

	void *page = mmap(NULL, mapped_size(sampler), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED || epoll_ctl(sampler->epoll, EPOLL_CTL_ADD, fd, &readable)) {
		pr_err("cannot set up a buffer of %zu pages for CPU %u: %s; lower --mmap-pages, or raise 'ulimit -l'",
		       sampler->pages, cpu, strerror(errno));
		if (page != MAP_FAILED)
			munmap(page, mapped_size(sampler));
		close(fd);
		return -1;
	}
	*APPEND(sampler->rings, sampler->ring_count) = (struct ring){ cpu, fd, page, {} };
	return 0;
}

static void remove_ring(struct sampler *sampler, struct ring *ring)
{
	munmap(ring->page, mapped_size(sampler));
	close(ring->fd);
	*ring = sampler->rings[--sampler->ring_count];
}

static bool has_ring(const struct sampler *sampler, u32 cpu)
{
	for (size_t i = 0; i < sampler->ring_count; i++)
		if (sampler->rings[i].cpu == cpu)
			return true;
	return false;
}

static int add_rings(struct sampler *sampler)
{
	struct cpu_list online = {};
	int err = system_cpus("online", &online);

	for (size_t i = 0; !err && i < online.count; i++)
		if (!has_ring(sampler, online.cpus[i]))
			err = add_ring(sampler, online.cpus[i]);
	free(online.cpus);
	return err;
}

/* The kernel turns a clock's frequency into a fixed period. */
static bool period_varies(const struct perf_event_attr *attr)
{
	return attr->freq && (attr->type != PERF_TYPE_SOFTWARE ||
			      (attr->config != PERF_COUNT_SW_CPU_CLOCK &&
			       attr->config != PERF_COUNT_SW_TASK_CLOCK));
}

int sampler_open(struct sampler *sampler)
{
	struct perf_event_attr *attr = &sampler->attr;

	attr->sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN |
			    PERF_SAMPLE_CGROUP;
	/* Asked for with a fixed period, this would make a software event sample every time. */
	if (period_varies(attr))
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	/* Lost records are announced only ahead of a later record, so the last never are. */
	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			    PERF_FORMAT_LOST;
	/* A counter's interrupt may come late, when the task has entered the kernel. */
	attr->exclude_callchain_kernel = attr->exclude_kernel;
	attr->disabled = 1;
	attr->mmap = 1;
	attr->mmap2 = 1;
	attr->comm = 1;
	attr->comm_exec = 1;
	attr->task = 1;
	attr->cgroup = 1;
	attr->ksymbol = 1;
	attr->sample_id_all = 1;
	/* perf's own clock need not agree from CPU to CPU. */
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	attr->watermark = 1;
	attr->wakeup_watermark = sampler->pages * getpagesize() / 4;

	sampler->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (sampler->epoll < 0)
		return pr_err("cannot wait for samples: %s", strerror(errno));
	return add_rings(sampler);
}

void sampler_start(struct sampler *sampler)
{
	for (size_t i = 0; i < sampler->ring_count; i++)
		if (ioctl(sampler->rings[i].fd, PERF_EVENT_IOC_ENABLE, 0))
			die("cannot start sampling: %s", strerror(errno));
	sampler->attr.disabled = 0;
	sampler->started = true;
}

/* Returns whether the event's clock has run since the last look. */
static bool update_totals(struct sampler *sampler, struct ring *ring)
{
	struct ring_totals old = ring->totals;
	ssize_t size = read(ring->fd, &ring->totals, sizeof(old));

	/* A pinned event that finds no counter stops, and reads as the end of a file. */
	sampler->evicted |= !size;
	if (size != sizeof(old))
		return false;
	sampler->lost += ring->totals.lost - old.lost;
	sampler->time_enabled += ring->totals.time_enabled - old.time_enabled;
	sampler->time_running += ring->totals.time_running - old.time_running;
	return ring->totals.time_enabled != old.time_enabled;
}

void sampler_stop(struct sampler *sampler)
{
	for (size_t i = 0; i < sampler->ring_count; i++) {
		ioctl(sampler->rings[i].fd, PERF_EVENT_IOC_DISABLE, 0);
		update_totals(sampler, &sampler->rings[i]);
	}
	sampler->started = false;
}

static u64 record_time(const struct perf_event_header *record)
{
	if (record->type == PERF_RECORD_SAMPLE)
		return ((const struct sample_record *)record)->time;
	return ((const u64 *)record)[record->size / sizeof(u64) - 1];
}

/* Moves a ring's records to the queue, and raises @latest to the last of their times. */
static void drain(struct sampler *sampler, struct ring *ring, u64 *latest)
{
	const char *data = (char *)ring->page + ring->page->data_offset;
	u64 head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	u64 tail = ring->page->data_tail;

	while (tail != head) {
		size_t at = tail & (ring->page->data_size - 1);
		size_t size = ((const struct perf_event_header *)(data + at))->size;
		size_t room = ring->page->data_size - at;
		size_t first = size < room ? size : room;
		struct perf_event_header *record = xmalloc(size);

		memcpy(mempcpy(record, data + at, first), data, size - first);
		tail += size;

		u64 time = record_time(record);

		*APPEND(sampler->queue, sampler->queued) =
			(struct pending){ time, sampler->serial++, record };
		if (time > *latest)
			*latest = time;
	}
	__atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
}

bool sampler_follow_cpus(struct sampler *sampler)
{
	u64 unused = 0;

	/* An event does not come back with its CPU, and the only sign is that its clock stands. */
	for (size_t i = sampler->ring_count; i--;) {
		if (!update_totals(sampler, &sampler->rings[i])) {
			drain(sampler, &sampler->rings[i], &unused);
			remove_ring(sampler, &sampler->rings[i]);
		}
	}

	size_t before = sampler->ring_count;

	add_rings(sampler);
	return sampler->ring_count > before;
}

static int by_time(const void *left, const void *right)
{
	const struct pending *a = left;
	const struct pending *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(a->serial, b->serial);
}

/*
 * A sample can depend on a record in another CPU's ring, such as the mapping of
 * its code. That record was written before the sample was, so a second pass over
 * the rings is sure to hold all that the records of the first depend on. What is
 * newer than those waits for the next call.
 */
void sampler_read(struct sampler *sampler, record_handler *handle, void *data)
{
	u64 settled = 0;
	u64 unused = 0;
	size_t done = 0;

	for (size_t i = 0; i < sampler->queued; i++)
		if (sampler->queue[i].time > settled)
			settled = sampler->queue[i].time;
	for (size_t i = 0; i < sampler->ring_count; i++)
		drain(sampler, &sampler->rings[i], &settled);
	for (size_t i = 0; i < sampler->ring_count; i++)
		drain(sampler, &sampler->rings[i], sampler->started ? &unused : &settled);
	if (!sampler->queued)
		return;

	qsort(sampler->queue, sampler->queued, sizeof(*sampler->queue), by_time);
	for (; done < sampler->queued && sampler->queue[done].time <= settled; done++) {
		handle(sampler->queue[done].record, data);
		free(sampler->queue[done].record);
	}
	sampler->queued -= done;
	memmove(sampler->queue, sampler->queue + done, sampler->queued * sizeof(*sampler->queue));
}

struct sample sampler_decode(const struct sampler *sampler, const struct sample_record *record)
{
	const u64 *field = record->rest;
	u64 period = sampler->attr.sample_type & PERF_SAMPLE_PERIOD ? *field++ : 0;
	u64 depth = *field++;

	return (struct sample){ period ?: 1, depth, field, field[depth] };
}

void sampler_close(struct sampler *sampler)
{
	while (sampler->ring_count)
		remove_ring(sampler, sampler->rings);
	for (size_t i = 0; i < sampler->queued; i++)
		free(sampler->queue[i].record);
	free(sampler->queue);
	free(sampler->rings);
	if (sampler->epoll >= 0)
		close(sampler->epoll);
}
