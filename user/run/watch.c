// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <signal.h>
#include <stdlib.h>

#include "event/parse.h"
#include "run/watch.h"

static volatile sig_atomic_t quitting;
static sigset_t waiting_mask;

int watch_add_events(struct watch *watch, const char *text)
{
	size_t first = watch->events.nr;
	struct event_error err;

	if (event_list_parse(&watch->events, text, &err))
		return pr_err("%s", err.text);
	for (size_t i = first; i < watch->events.nr; i++)
		if (watch->events.events[i].tool)
			return pr_err("%s is not counted by cgroup; only 'cgperf stat' takes it",
				      watch->events.events[i].label);
	return 0;
}

int watch_add_defaults(struct watch *watch, const char *text)
{
	watch->favours_first = true;
	return watch_add_events(watch, text);
}

int watch_set_tree(struct watch *watch, const char *typed)
{
	if (watch->typed)
		return pr_err("give --tree once: a cgroup that holds both '%s' and '%s'",
			      watch->typed, typed);
	watch->typed = typed;
	return 0;
}

int watch_add_waits(struct watch *watch, enum watch_waits waits)
{
	watch->waits = waits;
	return watch_add_events(watch, "runqueue-wait");
}

static int check_events(const struct watch *watch, const struct run *run)
{
	size_t count = watch->events.nr - (watch->waits != WAITS_NONE);

	if (watch->waits == WAITS_NEEDED && !run->counters[count].supported)
		return pr_err("waits for a CPU cannot be counted: the kernel lacks CONFIG_SCHED_INFO or CONFIG_SMP");
	for (size_t i = 0; i < count; i++)
		if (run->counters[i].supported)
			return 0;
	return !count ? 0 : pr_err("this machine cannot count '%s'%s; see 'cgperf list'",
				   watch->events.events->label,
				   count > 1 ? ", nor any other of the events" : "");
}

static int explain_waits(const struct watch *watch, struct run *run)
{
	char *path = NULL;
	u64 id = 0;

	if (cgroup_resolve(&watch->mount, "/", &id, &path))
		return -1;
	run_explain_waits(run, id, path);
	free(path);
	return 0;
}

struct run *watch_also(const struct watch *watch, u64 id, const char *path, enum split split)
{
	struct run *run = run_new(&watch->events, &watch->cpus, split);
	bool explains = watch->waits != WAITS_NONE && split != SPLIT_THREAD;

	run_limit_overhead(run, watch->max_overhead);
	run_expect_reads(run, watch->interval_ns);
	if (watch->favours_first)
		run_favour_first(run);
	run_use_names(run, watch->namer);
	run_add_target(run, &(struct target_spec){ .id = id, .path = path, .tree = true });
	if (!(explains && explain_waits(watch, run)) && !run_attach(run) &&
	    !check_events(watch, run) && !run_start(run))
		return run;
	run_free(run);
	return NULL;
}

int watch_start(struct watch *watch, enum split split)
{
	struct pod_set pods = {};
	char *path = NULL;
	u64 id = 0;

	if ((!watch->mount.nr_dirs && cgroup_mount_open(&watch->mount)) ||
	    cgroup_resolve_tree(&watch->mount, watch->typed ?: "/", &id, &path, &pods))
		return -1;
	free(watch->path);
	watch->path = path;
	if ((watch->with_names || pods.namespace) && !watch->namer)
		watch->namer = namer_new(true);

	struct run *run = watch_also(watch, id, path, split);

	if (run && pods.namespace)
		run_choose_pods(run, &pods);
	pod_set_free(&pods);
	if (!run)
		return -1;
	run_free(watch->run);
	watch->run = run;
	return 0;
}

bool watch_tree_is_back(const struct watch *watch)
{
	char *path = cgroup_canonical(&watch->mount, watch->typed ?: "/");
	bool is_name = !path || strcmp(path, watch->path);
	struct cgroup_choice choice;
	u64 id = 0;

	free(path);
	if (!is_name)
		return !cgroup_find_id(&watch->mount, watch->path, &id);
	if (cgroup_choose_named(&watch->mount, watch->typed, true, &choice))
		return false;
	cgroup_choice_free(&choice);
	return true;
}

void watch_warn_unsupported(const struct watch *watch, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!watch->run->counters[i].supported)
			pr_warn("'%s' is not supported on this machine, and is left out",
				watch->events.events[i].label);
}

void watch_free(struct watch *watch)
{
	run_free(watch->run);
	namer_free(watch->namer);
	free(watch->cpus.cpus);
	free(watch->path);
	cgroup_mount_close(&watch->mount);
	event_list_free(&watch->events);
}

static void quit(int signal)
{
	quitting = true;
}

void watch_catch_signals(void)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP };
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGWINCH);
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		sigaddset(&blocked, endings[i]);
	sigprocmask(SIG_BLOCK, &blocked, &waiting_mask);

	/* Under nohup, a hang-up stays ignored. */
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (signal(endings[i], quit) == SIG_IGN && endings[i] == SIGHUP)
			signal(SIGHUP, SIG_IGN);
}

bool watch_wait(int fd, u64 deadline)
{
	struct timespec timeout = time_until(deadline);
	struct pollfd input = { .fd = fd, .events = POLLIN };

	/* With input ready, ppoll() returns before it takes a signal. */
	if (ppoll(&input, 1, &timeout, &waiting_mask) > 0)
		ppoll(NULL, 0, &(struct timespec){}, &waiting_mask);
	return !quitting && !(input.revents & (POLLHUP | POLLERR | POLLNVAL));
}
