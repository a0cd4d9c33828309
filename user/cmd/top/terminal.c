// SPDX-License-Identifier: GPL-2.0
/* Taking the terminal, and giving it back however the program ends. */
#include <curses.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/top/top.h"

/* Room for messages; the oldest give way. */
#define HELD_SIZE	8192

static SCREEN *screen;

/* A message would spoil the screen and vanish with it, so it is held until the end. */
static FILE *real_stderr;
static char held[HELD_SIZE];
static bool unread;

static ssize_t hold(void *unused, const char *text, size_t length)
{
	size_t used = strlen(held);

	if (!isatty(fileno(real_stderr)))
		fwrite(text, 1, length, real_stderr);
	if (used + length >= sizeof(held))
		used = 0;
	snprintf(held + used, sizeof(held) - used, "%.*s", (int)length, text);
	unread = true;
	return length;
}

char *terminal_last_message(void)
{
	size_t length = strlen(held);
	const char *before = length ? memrchr(held, '\n', length - 1) : NULL;
	const char *last = before ? before + 1 : held;

	return unread ? xstrndup(last, strcspn(last, "\n")) : NULL;
}

void terminal_dismiss_message(void)
{
	unread = false;
}

void terminal_close(void)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen);
	screen = NULL;
	fclose(stderr);
	stderr = real_stderr;
	if (isatty(STDERR_FILENO))
		fputs(held, stderr);
}

/* endwin() is not safe here, but the program is dying, and a raw terminal is worse. */
static void restore_and_die(int signal)
{
	if (screen)
		endwin();
	raise(signal);
}

static void catch_fatal_signals(void)
{
	static const int fatal[] = {
		SIGQUIT, SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGSEGV, SIGUSR1, SIGUSR2, SIGALRM,
		SIGXCPU, SIGSYS,
	};
	const struct sigaction action = { .sa_handler = restore_and_die, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		sigaction(fatal[i], &action, NULL);
}

bool terminal_open(void)
{
	const char *type = getenv("TERM") ?: "dumb", *no_color = getenv("NO_COLOR") ?: "";

	if (!isatty(STDOUT_FILENO) || !strcmp(type, "dumb"))
		return false;
	/* Keys come only from a terminal. Other input may never end, or be meant for a script. */
	if (!isatty(STDIN_FILENO) && !freopen("/dev/null", "r", stdin))
		return false;
	screen = newterm(type, stdout, stdin);
	if (!screen) {
		pr_warn("terminfo does not know TERM=%s, so the output is plain", type);
		return false;
	}
	real_stderr = stderr;
	stderr = xcheck(fopencookie(NULL, "w", (cookie_io_functions_t){ .write = hold }));
	setlinebuf(stderr);
	atexit(terminal_close);
	catch_fatal_signals();

	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(50);
	/* Until this is done, a colour pair draws as plain text. */
	if (!*no_color && has_colors() && start_color() == OK)
		use_default_colors();
	return true;
}
