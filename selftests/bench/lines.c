// SPDX-License-Identifier: GPL-2.0
/*
 * A QEMU plugin that counts the kernel's cache lines in a round of two switches. It is for an arm64
 * guest with two CPUs, under --icount, where they share one thread of the host.
 *
 * "work mark" is run before each switch, and "work mark-end" after a game on both CPUs. For each
 * game, the plugin adds a line of three numbers to the file out=FILE:
 *
 *   the lines of code that CPU 0 ran in a round, as the median
 *   the lines of data that it read or wrote, likewise
 *   the lines that it wrote in most rounds, and that CPU 1 touched in most of its own
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qemu-plugin.h"

int qemu_plugin_version = 1;

#define LINE_BYTES	64
#define HASH_BITS	18
#define MAX_ROUNDS	100000
/* These instructions do nothing. See progs/work/load.c. */
#define HINT(number)	(0xd503201f | (number) << 5)
#define MARK		HINT(0x7d)
#define MARK_END	HINT(0x7f)

/* The ways in which a line is used. The first three are CPU 0's. */
enum { RUN, TOUCHED, WRITTEN, TOUCHED_BY_OTHER, USES };

struct line {
	uint64_t number;		/* 0 if the entry is free */
	unsigned int last_round[USES], rounds[USES];
};

static struct {
	unsigned int marks[2];		/* of each CPU */
	unsigned int counts[USES][MAX_ROUNDS + 1];
	unsigned int nr_lines;
	struct line lines[1 << HASH_BITS];
} game;

static FILE *out;

static bool is_kernel(uint64_t address)
{
	return address >> 63;
}

static struct line *line_at(uint64_t address)
{
	uint64_t number = address / LINE_BYTES + 1;
	size_t at = number * 0x9e3779b97f4a7c15 >> (64 - HASH_BITS);

	while (game.lines[at].number && game.lines[at].number != number)
		at = (at + 1) % (1 << HASH_BITS);
	if (!game.lines[at].number && ++game.nr_lines == 1 << HASH_BITS)
		errx(1, "a game has touched too many cache lines");
	game.lines[at].number = number;
	return &game.lines[at];
}

/* From 1. It is 0 before the CPU's first mark. */
static unsigned int round_of(unsigned int cpu)
{
	return cpu < 2 ? (game.marks[cpu] + 1) / 2 : 0;
}

static void count(unsigned int cpu, uint64_t address, int use)
{
	unsigned int round = round_of(cpu);
	struct line *line = round && is_kernel(address) ? line_at(address) : NULL;

	if (!line || line->last_round[use] == round)
		return;
	line->last_round[use] = round;
	line->rounds[use]++;
	game.counts[use][round]++;
}

static void ran(unsigned int cpu, void *address)
{
	if (!cpu)
		count(cpu, (uintptr_t)address, RUN);
}

static void accessed(unsigned int cpu, uint32_t access, uint64_t address, void *unused)
{
	count(cpu, address, cpu ? TOUCHED_BY_OTHER : TOUCHED);
	if (!cpu && qemu_plugin_mem_is_store(access))
		count(cpu, address, WRITTEN);
}

static void marked(unsigned int cpu, void *unused)
{
	if (cpu >= 2 || ++game.marks[cpu] > 2 * MAX_ROUNDS)
		errx(1, "a game is for two CPUs, and at most %d rounds", MAX_ROUNDS);
}

static int compare_counts(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static unsigned int median(int use)
{
	qsort(game.counts[use] + 1, round_of(0), sizeof(**game.counts), compare_counts);
	return game.counts[use][1 + round_of(0) / 2];
}

static void ended(unsigned int cpu, void *unused)
{
	unsigned int shared = 0;

	if (!round_of(0) || !round_of(1))
		errx(1, "a CPU has not played");
	for (const struct line *line = game.lines; line < game.lines + (1 << HASH_BITS); line++)
		shared += line->rounds[WRITTEN] > round_of(0) / 2 &&
			  line->rounds[TOUCHED_BY_OTHER] > round_of(1) / 2;
	fprintf(out, "%u %u %u\n", median(RUN), median(TOUCHED), shared);
	fflush(out);
	memset(&game, 0, sizeof(game));
}

static void translated(uint64_t id, void *block)
{
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		void *insn = qemu_plugin_tb_get_insn(block, i);
		uint32_t code = *(const uint32_t *)qemu_plugin_insn_data(insn);
		uint64_t address = qemu_plugin_insn_vaddr(insn);
		bool in_kernel = is_kernel(address);

		if (!in_kernel && (code == MARK || code == MARK_END))
			qemu_plugin_register_vcpu_insn_exec_cb(insn, code == MARK ? marked : ended, 0, NULL);
		if (in_kernel && (!i || address % LINE_BYTES == 0))
			qemu_plugin_register_vcpu_insn_exec_cb(insn, ran, 0, (void *)address);
		if (in_kernel)
			qemu_plugin_register_vcpu_mem_cb(insn, accessed, 0, READS_AND_WRITES, NULL);
	}
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	if (argc != 1 || strncmp(argv[0], "out=", 4))
		errx(1, "the plugin takes out=FILE");
	out = fopen(argv[0] + 4, "we");
	if (!out)
		err(1, "%s", argv[0] + 4);
	qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
	return 0;
}
