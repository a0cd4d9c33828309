/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs cgperf stat on made-up snapshots. These definitions take the place of the
 * netlink client and the cgroup2 mount, which is a plain directory here.
 */
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <cmocka.h>
#include <linux/perf_event.h>

#include "cgroup/mount.h"
#include "cmd/commands.h"
#include "event/sysfs.h"
#include "netlink/client.h"

#define SECOND	NSEC_PER_SEC

static struct {
	char dir[32];
	struct reply replies[256];
	u64 values[256][16];
	size_t nr_replies, next;
	size_t last, acked, acked_end;	/* where those snapshots are among the replies */
	u32 left_out;
	u32 nr_events, nr_targets, acks, max_overhead, turn_factor;
	char attached[1024];	/* "CGROUPS:GROUP,GROUP " for each request, as sizes */
	struct reply_cpu cpu;	/* the one that GET_CPUS lists */
	char *out, *err;
} fake;

struct client *client_connect(void)
{
	fake.next = 0;
	fake.acked_end = 0;
	fake.left_out = 0;
	fake.nr_events = 0;
	fake.nr_targets = 0;
	fake.acks = 0;
	*fake.attached = '\0';
	return (struct client *)&fake;
}

void client_close(struct client *client)
{
}

int client_open(struct client *client, const struct cpu_list *cpus, u32 max_overhead, u32 turn_factor)
{
	fake.max_overhead = max_overhead;
	fake.turn_factor = turn_factor;
	return 0;
}

/* This machine lacks bus-cycles. */
int client_add_event(struct client *client, const struct reply_event *event, const char *label,
		     u32 *id, u64 cpus[CLIENT_MASK_WORDS])
{
	if (event->type == PERF_TYPE_HARDWARE && event->config == PERF_COUNT_HW_BUS_CYCLES)
		return CLIENT_UNSUPPORTED;
	*id = fake.nr_events++;
	cpus[0] = ~0ULL;
	return 0;
}

int client_attach(struct client *client, const struct client_attach *attach, const u64 *cgroups,
		  size_t nr_cgroups, u32 *first_target)
{
	char *end = strchr(fake.attached, '\0');

	end += sprintf(end, "%zu", nr_cgroups);
	for (size_t i = 0; i < attach->nr_groups; i++)
		end += sprintf(end, "%c%zu", i ? ',' : ':', attach->groups[i].nr_events);
	stpcpy(end, " ");
	*first_target = fake.nr_targets;
	fake.nr_targets += nr_cgroups;
	return 0;
}

int client_start(struct client *client)
{
	return 0;
}

int client_ack(struct client *client, u64 seq)
{
	fake.acks++;
	fake.acked = fake.last;
	fake.acked_end = fake.next;
	return 0;
}

static bool same_row(const struct reply_row *a, const struct reply_row *b)
{
	return a->target == b->target && a->cgroup == b->cgroup && a->kind == b->kind &&
	       a->cpu == b->cpu && a->thread == b->thread &&
	       !memcmp(a->values.bytes, b->values.bytes, a->values.count * sizeof(u64));
}

static bool repeats(const struct reply *a, const struct reply *b)
{
	switch (a->type == b->type ? a->type : 0) {
	case CGPERF_A_THREAD:
		return a->thread.serial == b->thread.serial && a->thread.gone == b->thread.gone &&
		       !strcmp(a->thread.name, b->thread.name);
	case CGPERF_A_CGROUP:
		return a->cgroup.id == b->cgroup.id && a->cgroup.gone == b->cgroup.gone;
	case CGPERF_A_ROW:
		return same_row(&a->row, &b->row);
	default:
		return false;
	}
}

static bool is_acked(const struct reply *reply)
{
	for (size_t i = fake.acked; i < fake.acked_end; i++)
		if (repeats(reply, &fake.replies[i]))
			return true;
	return false;
}

/* Any dump but GET_CPUS is what is new in the next snapshot. */
int client_dump(struct client *client, u8 command, reply_fn *handle, void *ctx)
{
	if (command == CGPERF_CMD_GET_CPUS)
		return handle(ctx, &(struct reply){ .type = CGPERF_A_CPU, .cpu = fake.cpu });
	assert_int_equal(command, CGPERF_CMD_GET_CHANGES);
	assert_true(fake.next < fake.nr_replies);
	fake.last = fake.next;
	do {
		const struct reply *reply = &fake.replies[fake.next++];

		if (is_acked(reply))
			fake.left_out++;
		else if (handle(ctx, reply))
			return -1;
	} while (fake.next < fake.nr_replies && fake.replies[fake.next].type != CGPERF_A_HEADER);
	return 0;
}

int cgroup_mount_open(struct cgroup_mount *mount)
{
	static char *dir = "cg";

	*mount = (struct cgroup_mount){ open("cg", O_RDONLY), &dir, 1 };
	return 0;
}

void cgroup_mount_close(struct cgroup_mount *mount)
{
	if (mount->nr_dirs)
		close(mount->fd);
}

static struct reply *add_reply(u16 type)
{
	assert_true(fake.nr_replies < ARRAY_SIZE(fake.replies));
	fake.replies[fake.nr_replies] = (struct reply){ .type = type };
	return &fake.replies[fake.nr_replies++];
}

/* Makes the cgroup if need be. */
static u64 id_of(const char *path)
{
	char *dir = xasprintf("cg/%s", path);
	struct stat info;

	mkdir(dir, 0700);
	assert_int_equal(stat(dir, &info), 0);
	free(dir);
	return info.st_ino;
}

static struct reply_header *snapshot(u64 elapsed)
{
	struct reply_header *header = &add_reply(CGPERF_A_HEADER)->header;

	header->elapsed = elapsed;
	return header;
}

static struct reply_cgroup *cgroup(const char *path)
{
	struct reply_cgroup *added = &add_reply(CGPERF_A_CGROUP)->cgroup;
	const char *slash = strrchr(path, '/');
	char *parent = xstrndup(path, slash ? slash - path : 0);

	*added = (struct reply_cgroup){ id_of(path), id_of(parent), slash ? slash + 1 : path, false };
	free(parent);
	return added;
}

static inline struct reply_thread *thread(u64 serial, u32 tid, const char *name)
{
	struct reply_thread *added = &add_reply(CGPERF_A_THREAD)->thread;

	*added = (struct reply_thread){ serial, tid, name, false };
	return added;
}

static struct reply_row *add_row(const char *path, const u64 *values, size_t size)
{
	u64 *kept = memcpy(fake.values[fake.nr_replies], values, size);
	struct reply_row *added = &add_reply(CGPERF_A_ROW)->row;

	*added = (struct reply_row){
		.cgroup = id_of(path),
		.cpu = REPLY_ABSENT,
		.values = { kept, size / sizeof(u64) },
	};
	return added;
}

/* For each group: ns enabled, ns running, and its counts. */
#define row(path, ...) add_row(path, (u64[]){ __VA_ARGS__ }, sizeof((u64[]){ __VA_ARGS__ }))

static char *contents(const char *path)
{
	FILE *file = fopen(path, "r");
	char *text = NULL;
	size_t size = 0;

	assert_non_null(file);
	if (getdelim(&text, &size, '\0', file) < 0)
		*text = '\0';
	fclose(file);
	return text;
}

/* @line is split at spaces. The rows go to fake.out and the file "out"; messages to fake.err. */
static int stat_status(const char *line)
{
	int out = creat("out", 0600), err = creat("err", 0600), saved = dup(STDERR_FILENO);
	char *words = xasprintf("stat --log-fd %d %s", out, line), *rest = words, *argv[64] = {};
	int argc = 0;

	while (rest)
		argv[argc++] = strsep(&rest, " ");
	dup2(err, STDERR_FILENO);

	int status = cmd_stat(argc, argv);

	dup2(saved, STDERR_FILENO);
	close(saved);
	close(err);
	close(out);
	free(words);
	free(fake.out);
	free(fake.err);
	fake.out = contents("out");
	fake.err = contents("err");
	return status;
}

static const char *run_stat(const char *line)
{
	if (stat_status(line))
		fail_msg("%s: %s", line, fake.err);
	return fake.out;
}

#define assert_contains(text, part) do {				\
	const char *whole = text;					\
									\
	if (!strstr(whole, part))					\
		fail_msg("no '%s' in:\n%s", part, whole);		\
} while (0)

static void shell(const char *command)
{
	assert_int_equal(system(command), 0);	/* NOLINT(cert-env33-c) */
}

/* CPUs 0 and 2 are one core of socket 0. CPU 1 is on socket 1 and node 1. */
static int fake_setup(void **state)
{
	stpcpy(fake.dir, "/tmp/cgperf-XXXXXX");
	assert_non_null(mkdtemp(fake.dir));
	assert_int_equal(chdir(fake.dir), 0);
	shell("mkdir cg; for n in 0 1 2; do d=sys/devices/system/cpu/cpu$n; mkdir -p $d/topology $d/node$((n % 2)); echo $((n % 2)) >$d/topology/physical_package_id; echo 3 >$d/topology/core_id; done");
	sysfs_root = "sys";
	fake.nr_replies = 0;
	fake.cpu = (struct reply_cpu){ .budget = REPLY_ABSENT };
	return 0;
}

static int fake_teardown(void **state)
{
	char *command = xasprintf("rm -r %s", fake.dir);

	assert_int_equal(chdir("/"), 0);
	shell(command);
	free(command);
	return 0;
}

#define FAKE_TEST(test)	cmocka_unit_test_setup_teardown(test, fake_setup, fake_teardown)
