// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/serve/history.h"
#include "history/writer.h"

#define SHORTEST_PERIOD_MS	1000

/* Periods end at round times of the wall clock, since those are what people ask about. */
static u64 next_deadline(void)
{
	s64 left_ms = PERIOD_MS - realtime_ms() % PERIOD_MS;

	if (left_ms < SHORTEST_PERIOD_MS)
		left_ms += PERIOD_MS;
	return monotonic_ns() + left_ms * NSEC_PER_MSEC;
}

/* A disk that is full, failing or read-only may recover, and is left to the writer. */
static int check_path(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0600);
	struct stat info;

	if (fd < 0 && (errno == ENOENT || errno == ENOTDIR || errno == EISDIR || errno == EACCES))
		return pr_err("cannot keep a history in '%s': %m", path);
	if (fd < 0)
		return 0;

	bool regular = fstat(fd, &info) || S_ISREG(info.st_mode);

	close(fd);
	return regular ? 0 : pr_err("cannot keep a history in '%s': it is not a regular file", path);
}

int history_start(struct history *history, const struct watch *exported)
{
	if (!history->path)
		return 0;
	if (check_path(history->path))
		return -1;
	history->gatherer.watch.max_overhead = exported->max_overhead;
	history->gatherer.watch.interval_ns = PERIOD_MS * NSEC_PER_MSEC;
	if (gather_start(&history->gatherer, &exported->events)) {
		pr_warn("no history is kept");
		watch_free(&history->gatherer.watch);
		return 0;
	}
	history->writer = writer_start(history->path, history->max_mb * 1000000);
	history->deadline = next_deadline();
	return 0;
}

u64 history_deadline(const struct history *history, u64 latest)
{
	return history->writer ? MIN(history->deadline, latest) : latest;
}

/* If that fails, its counts go to the next period. */
static void end_period(struct history *history)
{
	struct period period = {};

	if (!gather_period(&history->gatherer, &period))
		writer_add(history->writer, &period);
	period_free(&period);
	history->deadline = next_deadline();
}

void history_run(struct history *history)
{
	if (history->writer && monotonic_ns() >= history->deadline)
		end_period(history);
}

void history_stop(struct history *history)
{
	if (!history->writer)
		return;
	end_period(history);
	writer_stop(history->writer);
	watch_free(&history->gatherer.watch);
}
