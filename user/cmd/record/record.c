// SPDX-License-Identifier: GPL-2.0
/* cgperf record */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>

#include "cmd/commands.h"
#include "cmd/record/options.h"
#include "sample/controller.h"
#include "sample/fold.h"
#include "util/file.h"
#include "util/workload.h"

/* A short-lived container's files can be read only while it is there, so read often. */
#define READ_EVERY_MS	20
#define TIDY_EVERY_NS	NSEC_PER_SEC

struct recording {
	struct record_options options;
	struct sampler sampler;
	struct folder folder;
	struct workload workload;
	int signals;	/* readable when the workload has news */
};

static int choose_tree(struct folder *folder, const char *typed)
{
	char *path = NULL;
	u64 id = 0;

	if (cgroup_follower_open(&folder->cgroups, &folder->profile.cgroups) ||
	    cgroup_resolve(&folder->cgroups.mount, typed ?: "/", &id, &path))
		return -1;
	folder->profile.tree = text_safe(path);
	free(path);
	return 0;
}

/* They stay blocked to the end, so a second Ctrl-C cannot cost the profile. */
static int catch_signals(struct recording *recording)
{
	struct epoll_event readable = { .events = EPOLLIN };
	sigset_t *awaited = &recording->workload.awaited;
	struct sigaction hangup;

	workload_init(&recording->workload, recording->options.command);
	/* Under nohup, go on. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(awaited, SIGHUP);
	sigprocmask(SIG_BLOCK, awaited, NULL);
	recording->signals = signalfd(-1, awaited, SFD_CLOEXEC);
	if (recording->signals < 0 ||
	    epoll_ctl(recording->sampler.epoll, EPOLL_CTL_ADD, recording->signals, &readable))
		return pr_err("cannot wait for signals: %s", strerror(errno));
	return 0;
}

static void update_kernel_symbols(struct recording *recording)
{
	if (!recording->sampler.attr.exclude_kernel)
		kernel_symbols_update(&recording->folder.kernel);
}

static void tidy(struct recording *recording)
{
	struct folder *folder = &recording->folder;

	/* What happened on a CPU before it had a buffer is unknown. */
	if (sampler_follow_cpus(&recording->sampler))
		processes_distrust(&folder->processes);
	processes_sweep(&folder->processes);
	cgroup_follower_sweep(&folder->cgroups);
	update_kernel_symbols(recording);
}

static void sample_until_stopped(struct recording *recording)
{
	u64 tidied = monotonic_ns();
	struct epoll_event ready;

	while (workload_wait(&recording->workload, 0) == WAKEUP_DEADLINE) {
		sampler_read(&recording->sampler, fold_record, &recording->folder);
		if (monotonic_ns() - tidied >= TIDY_EVERY_NS) {
			tidy(recording);
			tidied = monotonic_ns();
		}
		epoll_wait(recording->sampler.epoll, &ready, 1, READ_EVERY_MS);
	}
}

static int sample(struct recording *recording)
{
	struct sampler *sampler = &recording->sampler;
	struct folder *folder = &recording->folder;

	update_kernel_symbols(recording);

	u64 start = monotonic_ns();

	/* Whatever changes during the scans is then in the buffers. */
	sampler_start(sampler);
	cgroup_follower_scan(&folder->cgroups);
	processes_scan(&folder->processes);
	if (workload_fork(&recording->workload) || workload_exec(&recording->workload))
		return -1;
	sample_until_stopped(recording);
	sampler_stop(sampler);
	folder->profile.duration = monotonic_ns() - start;
	sampler_read(sampler, fold_record, folder);
	return 0;
}

static void warn_of_gaps(const struct recording *recording)
{
	const struct sampler *sampler = &recording->sampler;
	const struct profile *profile = &recording->folder.profile;

	if (profile->lost)
		pr_warn("%llu records found a buffer full and were lost; sample less often, or raise --mmap-pages",
			profile->lost);
	if (profile->throttled)
		pr_warn("the kernel throttled sampling, so the busiest code has too few samples; sample less often");
	if (sampler->time_running < sampler->time_enabled * 0.99)
		pr_warn("%s had a counter for only %.1f%% of the time", sampler->label,
			100.0 * sampler->time_running / sampler->time_enabled);
	if (sampler->evicted)
		pr_warn("%s is pinned, and found no counter for some or all of the time; other users hold them",
			sampler->label);
	objects_warn(&recording->folder.processes.objects);
}

static int save(struct recording *recording)
{
	const struct sampler *sampler = &recording->sampler;
	struct profile *profile = &recording->folder.profile;

	profile->event = xstrdup(sampler->label);
	profile->frequency = sampler->attr.freq ? sampler->attr.sample_freq : 0;
	profile->period = sampler->attr.freq ? 0 : sampler->attr.sample_period;
	profile->lost = sampler->lost;
	warn_of_gaps(recording);
	if (profile_write(profile, recording->options.output))
		return -1;

	char *summary = profile_summary(profile);
	char *file = text_safe(recording->options.output);

	fprintf(stderr, "cgperf: wrote %s: %s\n", file, summary);
	free(file);
	free(summary);
	return 0;
}

int cmd_record(int argc, char **argv)
{
	struct recording recording = { .sampler.epoll = -1, .signals = -1 };
	const struct record_options *options = &recording.options;
	struct folder *folder = &recording.folder;
	int ret = record_parse_options(&recording.options, argc, argv);

	if (ret)
		return EXIT_PARSED(ret);
	if (record_choose_event(options, &recording.sampler))
		return EXIT_USAGE;
	folder->sampler = &recording.sampler;
	folder->profile.stacks = &folder->stacks;

	int err = file_check(options->output) ?: choose_tree(folder, options->tree) ?:
		  sampler_open(&recording.sampler) ?: controller_prepare(&folder->cgroups.mount) ?:
		  catch_signals(&recording) ?: sample(&recording) ?: save(&recording);
	int status = recording.workload.status;

	sampler_close(&recording.sampler);
	if (recording.signals >= 0) {
		workload_terminate(&recording.workload);
		close(recording.signals);
	}
	free(recording.sampler.label);
	folder_free(folder);
	return err ? EXIT_FAILURE : status;
}
