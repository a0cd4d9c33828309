// SPDX-License-Identifier: GPL-2.0
/*
 * Known work, for tests to count. The arguments are commands, run from left to
 * right. They are parsed, and the program is faulted in, before the first runs.
 */

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "work/work.h"

static void do_repeat(const struct step *step)
{
	for (long i = 0; i < step->n[0]; i++)
		run_steps(step->body);
}

static void do_print(const struct step *step)
{
	dprintf(STDOUT_FILENO, "%s\n", step->text);
}

static void do_clock(const struct step *step)
{
	dprintf(STDOUT_FILENO, "%ld\n", now_ns(CLOCK_MONOTONIC) / 1000000);
}

/* In a synopsis, a lower-case word is text, an upper-case one a number, and [] a list. */
static const struct command {
	const char *name;
	const char *synopsis;
	void (*run)(const struct step *step);
	const char *help;
} commands[] = {
	{ "cpu", "N", do_cpu, "move to CPU N" },
	{ "shuffle", "cgroup", do_shuffle, "move each of its threads to the next of CPUs 1 to 3" },
	{ "fifo", "PRIORITY", do_fifo, "become SCHED_FIFO; 0 goes back" },
	{ "promote", "PID PRIORITY", do_promote, "the same for another task" },
	{ "deadline", "MS PERIOD_MS", do_deadline, "become SCHED_DEADLINE, with MS of each period" },
	{ "name", "comm", do_name, "name this thread" },
	{ "join", "cgroup", do_join, "move this process; / is the root" },
	{ "join-thread", "cgroup", do_join_thread, "move this thread" },
	{ "mkdir", "cgroup", do_mkdir, "make a cgroup" },
	{ "rmdir", "cgroup", do_rmdir, "remove a cgroup" },
	{ "mkdirs", "prefix N", do_mkdirs, "make prefix0 to prefixN-1" },
	{ "rmdirs", "prefix N", do_rmdirs, "remove them" },
	{ "visit", "prefix N", do_visit, "join each in turn, then /" },
	{ "churn", "prefix N FAULTS", do_churn, "for each: mkdir, join, fault, join /, rmdir" },
	{ "faults", "N", do_faults, "take N page faults" },
	{ "loop", "N", do_loop, "run N user instructions" },
	{ "spin", "MS", do_spin, "use MS of CPU time" },
	{ "sleep", "MS", do_sleep, "sleep" },
	{ "align", "MS", do_align, "sleep until the clock is at a multiple of MS" },
	{ "alternate", "PERIOD_MS MS", do_alternate, "half of each period in the kernel, for MS" },
	{ "pingpong", "cgroup,... ROUNDS", do_pingpong, "yield in turn; print ns and switches" },
	{ "registers", "", do_registers, "have pingpong print RDPMCs, RDMSRs and WRMSRs too" },
	{ "each-turn", "[]", do_each_turn, "have pingpong run the list before each yield" },
	{ "mark", "", do_mark, "tell bench/lines.c that a switch comes next" },
	{ "mark-end", "", do_mark_end, "and that the game is over" },
	{ "stop-cycles", "", do_stop_cycles, "make this x86 CPU's cycle counters stand still" },
	{ "start-cycles", "", do_start_cycles, "let them count again" },
	{ "repeat", "N []", do_repeat, "run the list N times" },
	{ "threads", "N []", do_threads, "run it in N threads at once, and wait" },
	{ "short-threads", "N []", do_short_threads, "in N threads, one after another" },
	{ "fork", "[]", do_fork, "start it in a child" },
	{ "clone-into", "cgroup []", do_clone_into, "in a child born in the cgroup, and wait" },
	{ "wait", "", do_wait, "wait for all children" },
	{ "print", "text", do_print, "print a line" },
	{ "clock", "", do_clock, "print the time in ms" },
	{ }
};

static void usage(void)
{
	fputs("Usage: work COMMAND...\n"
	      "A number may be \"forever\". A list is commands between [ and ].\n\n", stderr);
	for (const struct command *command = commands; command->name; command++)
		fprintf(stderr, "  %-13s %-18s %s\n", command->name, command->synopsis,
			command->help);
	exit(2);
}

static char **words;

static const char *next_word(const struct command *command)
{
	if (!*words)
		errx(2, "usage: %s %s", command->name, command->synopsis);
	return *words++;
}

static long parse_number(const char *word)
{
	char *end;

	if (!strcmp(word, "forever"))
		return LONG_MAX;

	long number = strtol(word, &end, 10);

	if (end == word || *end || number < 0)
		errx(2, "not a number: %s", word);
	return number;
}

static struct step *parse_steps(void);

static struct step *parse_list(const struct command *command)
{
	if (strcmp(next_word(command), "["))
		errx(2, "%s needs a list, between [ and ]", command->name);

	struct step *steps = parse_steps();

	next_word(command);
	return steps;
}

static void parse_arguments(const struct command *command, struct step *step)
{
	long *number = step->n;

	for (const char *kind = command->synopsis; *kind; kind += strspn(kind, " ")) {
		if (*kind == '[')
			step->body = parse_list(command);
		else if (*kind >= 'a')
			step->text = next_word(command);
		else
			*number++ = parse_number(next_word(command));
		kind += strcspn(kind, " ");
	}
}

static struct step *parse_steps(void)
{
	const struct command *command = commands;

	if (!*words || !strcmp(*words, "]"))
		return NULL;
	while (command->name && strcmp(command->name, *words))
		command++;
	if (!command->name)
		errx(2, "unknown command: %s", *words);
	words++;

	struct step *step = calloc(1, sizeof(*step));

	if (!step)
		err(1, "calloc");
	step->run = command->run;
	parse_arguments(command, step);
	step->next = parse_steps();
	return step;
}

void run_steps(const struct step *step)
{
	for (; step; step = step->next)
		step->run(step);
}

int main(int argc, char **argv)
{
	if (argc < 2 || !strcmp(argv[1], "--help"))
		usage();
	words = argv + 1;

	const struct step *steps = parse_steps();

	if (*words)
		errx(2, "] without [");
	prefault();
	run_steps(steps);
	/* Exit handlers would be work that nobody asked for. */
	_exit(0);
}
