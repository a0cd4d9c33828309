// SPDX-License-Identifier: GPL-2.0
/*
 * What a tool costs, for the benchmark.
 *
 *   cost WHOSE run COMMAND...    prints CPU ns from start to exit
 *   cost WHOSE print PID FILE    prints CPU ns until PID has written its next
 *                                burst of lines to FILE, and where that began
 *
 * WHOSE is "process", or "machine" on a quiet machine with one CPU. That also
 * sees the work that a tool leaves to kernel threads and RCU callbacks.
 */

#include <err.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define POLL_US		250000
#define SETTLE_SECONDS	3

static bool whole_machine;

static long clock_ns(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now))
		err(1, "clock_gettime");
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

static long timeval_ns(struct timeval time)
{
	return time.tv_sec * 1000000000L + time.tv_usec * 1000;
}

/* /proc/stat has the idle time too, but only to 10 ms. */
static long machine_ns(void)
{
	FILE *timers = fopen("/proc/timer_list", "r");
	char line[256];

	if (!timers)
		err(1, "/proc/timer_list");
	while (fgets(line, sizeof(line), timers)) {
		if (!strstr(line, ".idle_sleeptime"))
			continue;
		fclose(timers);
		return clock_ns(CLOCK_MONOTONIC) - strtol(strchr(line, ':') + 1, NULL, 10);
	}
	errx(1, "/proc/timer_list has no idle time");
}

static long busy_ns(pid_t pid)
{
	clockid_t clock;

	if (whole_machine)
		return machine_ns();
	if (clock_getcpuclockid(pid, &clock))
		errx(1, "process %d has gone", pid);
	return clock_ns(clock);
}

static void cost_of_run(char **command)
{
	long start = whole_machine ? machine_ns() : 0;
	struct rusage usage;
	int status;
	pid_t pid;

	if (posix_spawnp(&pid, command[0], NULL, NULL, command, environ))
		errx(1, "cannot run %s", command[0]);
	if (wait4(pid, &status, 0, &usage) < 0 || status)
		errx(1, "%s failed", command[0]);

	long ns = timeval_ns(usage.ru_utime) + timeval_ns(usage.ru_stime);

	if (whole_machine) {
		sleep(SETTLE_SECONDS);
		ns = machine_ns() - start;
	}
	printf("%ld\n", ns);
}

static long file_size(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		err(1, "%s", path);
	return status.st_size;
}

static void cost_of_print(pid_t pid, const char *path)
{
	long first = file_size(path), size = first, before;
	long start = busy_ns(pid);

	do {
		before = size;
		usleep(POLL_US);
		if (kill(pid, 0))
			errx(1, "process %d has gone", pid);
		size = file_size(path);
	} while (size == first || size != before);
	printf("%ld %ld\n", busy_ns(pid) - start, first);
}

int main(int argc, char **argv)
{
	whole_machine = argc > 1 && !strcmp(argv[1], "machine");
	if (argc > 3 && !strcmp(argv[2], "run"))
		cost_of_run(argv + 3);
	else if (argc == 5 && !strcmp(argv[2], "print"))
		cost_of_print((pid_t)strtol(argv[3], NULL, 10), argv[4]);
	else
		errx(2, "usage: cost machine|process run COMMAND... | print PID FILE");
	return 0;
}
