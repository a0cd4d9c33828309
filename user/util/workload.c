// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/workload.h"

void workload_init(struct workload *workload, char **command)
{
	*workload = (struct workload){ .command = command, .channel = -1 };
	sigemptyset(&workload->awaited);
	sigaddset(&workload->awaited, SIGCHLD);
	sigaddset(&workload->awaited, SIGINT);
	sigaddset(&workload->awaited, SIGTERM);
	sigprocmask(SIG_BLOCK, &workload->awaited, &workload->original);
	/* Were it left ignored, the kernel would discard the status. */
	signal(SIGCHLD, SIG_DFL);
}

/* Waits for the word to go. If the exec fails, it answers with the errno. */
static _Noreturn void child(const struct workload *workload, int channel)
{
	int error = 0;

	signal(SIGPIPE, SIG_DFL);
	sigprocmask(SIG_SETMASK, &workload->original, NULL);
	if (read(channel, &error, sizeof(error)) > 0) {
		execvp(workload->command[0], workload->command);
		error = errno;
		send(channel, &error, sizeof(error), MSG_NOSIGNAL);
	}
	_exit(127);
}

static int cannot_run(const struct workload *workload, int error)
{
	return pr_err("cannot run '%s': %s", workload->command[0], strerror(error));
}

int workload_fork(struct workload *workload)
{
	int ends[2];

	if (!workload->command)
		return 0;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return cannot_run(workload, errno);

	pid_t pid = fork();
	int error = errno;

	if (!pid) {
		close(ends[0]);
		child(workload, ends[1]);
	}
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return cannot_run(workload, error);
	}
	workload->pid = pid;
	workload->channel = ends[0];
	workload->terminated = false;
	return 0;
}

static void close_channel(struct workload *workload)
{
	if (workload->channel >= 0)
		close(workload->channel);
	workload->channel = -1;
}

int workload_exec(struct workload *workload)
{
	int error = 0;

	if (!workload->command)
		return 0;

	bool failed = write(workload->channel, &error, sizeof(error)) > 0 &&
		      read(workload->channel, &error, sizeof(error)) > 0;

	close_channel(workload);
	return failed ? cannot_run(workload, error) : 0;
}

static bool reap(struct workload *workload)
{
	int status = 0;

	if (!workload->pid || waitpid(workload->pid, &status, WNOHANG) <= 0)
		return false;
	workload->pid = 0;
	workload->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	if (WIFSIGNALED(status) && !workload->terminated && WTERMSIG(status) != SIGINT)
		pr_warn("'%s' ended by a signal: %s", workload->command[0],
			strsignal(WTERMSIG(status)));
	return true;
}

enum wakeup workload_wait(struct workload *workload, u64 deadline)
{
	for (;;) {
		struct timespec timeout = time_until(deadline);
		siginfo_t info;
		int number = sigtimedwait(&workload->awaited, &info,
					  deadline == NO_DEADLINE ? NULL : &timeout);

		if (number < 0 && errno == EAGAIN)
			return WAKEUP_DEADLINE;
		if (number == SIGCHLD && reap(workload))
			return WAKEUP_EXIT;
		if (number < 0 || number == SIGCHLD)
			continue;

		bool first = !workload->signal;

		workload->signal = number;
		/* The terminal has told the command too, so it is left to end in its own way. */
		if (!first || !workload->pid || info.si_code != SI_KERNEL)
			return WAKEUP_SIGNAL;
	}
}

void workload_terminate(struct workload *workload)
{
	close_channel(workload);
	if (!workload->pid)
		return;
	workload->terminated = true;
	kill(workload->pid, SIGTERM);
	workload_wait(workload, NO_DEADLINE);
}

int workload_exit_status(const struct workload *workload)
{
	if (!workload->command)
		return 0;
	return workload->signal && workload->terminated ? 128 + workload->signal : workload->status;
}
