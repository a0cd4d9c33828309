// SPDX-License-Identifier: GPL-2.0
/* cgperf record */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "commands.h"
#include "profile/output.h"
#include "record/controller.h"
#include "record/fold.h"
#include "record/options.h"
#include "util/text.h"

/* A short-lived container's files can be read only while it is there, so read often. */
#define READ_EVERY_MS	20
#define TIDY_EVERY_NS	NSEC_PER_SEC

struct recording {
	struct record_options options;
	struct sampler sampler;
	struct folder folder;
	int signals;
	pid_t child;	/* 0 if there is none, or once it has been reaped */
	int status;
};

static u64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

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
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGCHLD);
	/* Under nohup, go on. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &set, NULL);
	recording->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	return recording->signals < 0 ? pr_err("cannot wait for signals: %s", strerror(errno)) : 0;
}

static int start_command(struct recording *recording)
{
	char **command = recording->options.command;
	posix_spawnattr_t attr;
	sigset_t set;

	posix_spawnattr_init(&attr);
	posix_spawnattr_setflags(&attr, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	sigemptyset(&set);
	posix_spawnattr_setsigmask(&attr, &set);
	sigaddset(&set, SIGPIPE);
	posix_spawnattr_setsigdefault(&attr, &set);

	int error = posix_spawnp(&recording->child, command[0], NULL, &attr, command, environ);

	posix_spawnattr_destroy(&attr);
	if (!error)
		return 0;
	recording->status = error == ENOENT ? 127 : 126;
	return pr_err("cannot run %s: %s", command[0], strerror(error));
}

static bool command_ended(struct recording *recording)
{
	int status = 0;

	if (!recording->child || waitpid(recording->child, &status, WNOHANG) <= 0)
		return false;
	recording->child = 0;
	recording->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return true;
}

static bool told_to_stop(struct recording *recording)
{
	struct signalfd_siginfo info;

	while (read(recording->signals, &info, sizeof(info)) == sizeof(info))
		if (info.ssi_signo != SIGCHLD || command_ended(recording))
			return true;
	return false;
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
	struct pollfd waits[] = {
		{ .fd = recording->signals, .events = POLLIN },
		{ .fd = recording->sampler.epoll, .events = POLLIN },
	};
	u64 tidied = now_ns();

	while (!told_to_stop(recording)) {
		sampler_read(&recording->sampler, fold_record, &recording->folder);
		if (now_ns() - tidied >= TIDY_EVERY_NS) {
			tidy(recording);
			tidied = now_ns();
		}
		poll(waits, ARRAY_SIZE(waits), READ_EVERY_MS);
	}
}

static int sample(struct recording *recording)
{
	struct sampler *sampler = &recording->sampler;
	struct folder *folder = &recording->folder;

	update_kernel_symbols(recording);

	u64 start = now_ns();

	/* Whatever changes during the scans is then in the buffers. */
	sampler_start(sampler);
	cgroup_follower_scan(&folder->cgroups);
	processes_scan(&folder->processes);
	if (recording->options.command && start_command(recording))
		return -1;
	sample_until_stopped(recording);
	sampler_stop(sampler);
	folder->profile.duration = now_ns() - start;
	sampler_read(sampler, fold_record, folder);
	if (recording->child)
		kill(recording->child, SIGTERM);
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

	if (record_parse_options(&recording.options, argc, argv))
		return EXIT_USAGE;
	if (options->help) {
		fputs(record_usage, stdout);
		return EXIT_SUCCESS;
	}
	if (record_choose_event(options, &recording.sampler))
		return EXIT_USAGE;
	folder->sampler = &recording.sampler;
	folder->profile.stacks = &folder->stacks;

	int err = output_check(options->output) ?: choose_tree(folder, options->tree) ?:
		  sampler_open(&recording.sampler) ?: controller_prepare(&folder->cgroups.mount) ?:
		  catch_signals(&recording) ?: sample(&recording) ?: save(&recording);

	if (recording.signals >= 0)
		close(recording.signals);
	sampler_close(&recording.sampler);
	free(recording.sampler.label);
	folder_free(folder);
	return recording.status ?: err ? EXIT_FAILURE : EXIT_SUCCESS;
}
