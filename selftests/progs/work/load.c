// SPDX-License-Identifier: GPL-2.0
/* Known amounts of faults, instructions and time. */

#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "work.h"

#define NS_PER_MS	1000000L
#define BATCH_PAGES	256L

long now_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

static int prefault_object(struct dl_phdr_info *object, size_t size, void *data)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = object->dlpi_phdr + i;
		size_t start = object->dlpi_addr + segment->p_vaddr;
		size_t page = start - start % getpagesize();
		size_t length = start + segment->p_memsz - page;

		if (segment->p_type != PT_LOAD)
			continue;
		madvise((void *)page, length, MADV_POPULATE_READ);
		/* Page by page, since relocation has left a part read-only. */
		for (size_t at = 0; (segment->p_flags & PF_W) && at < length; at += getpagesize())
			madvise((void *)(page + at), 1, MADV_POPULATE_WRITE);
	}
	return 0;
}

void prefault(void)
{
	char stack[32 * 1024];

	explicit_bzero(stack, sizeof(stack));
	dl_iterate_phdr(prefault_object, NULL);
	now_ns(CLOCK_MONOTONIC);
}

/* Anonymous pages, in a mapping that is too small for a huge page. */
void take_faults(long count)
{
	long page = getpagesize();
	long size = BATCH_PAGES * page;
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	madvise(pages, size, MADV_NOHUGEPAGE);
	for (; count > 0; count -= BATCH_PAGES) {
		for (long i = 0; i < MIN(count, BATCH_PAGES); i++)
			pages[i * page] = 1;
		madvise(pages, size, MADV_DONTNEED);
	}
	munmap(pages, size);
}

void do_faults(const struct step *step)
{
	take_faults(step->n[0]);
}

/* Two instructions a turn. */
static inline void run_instructions(long count)
{
	long turns = count / 2;

	if (!turns)
		return;
#ifdef __aarch64__
	asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
#else
	asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#endif
}

void do_loop(const struct step *step)
{
	run_instructions(step->n[0]);
}

/* When MS will have passed on that clock; "forever" must not overflow. */
static long deadline(clockid_t clock, long ms)
{
	return now_ns(clock) + MIN(ms, LONG_MAX / 2 / NS_PER_MS) * NS_PER_MS;
}

void do_spin(const struct step *step)
{
	long end = deadline(CLOCK_THREAD_CPUTIME_ID, step->n[0]);

	while (now_ns(CLOCK_THREAD_CPUTIME_ID) < end)
		run_instructions(200000);
}

void do_sleep(const struct step *step)
{
	struct timespec time = { step->n[0] / 1000, step->n[0] % 1000 * NS_PER_MS };

	nanosleep(&time, NULL);
}

void do_align(const struct step *step)
{
	if (!step->n[0])
		errx(2, "align needs a period");

	long ms = (now_ns(CLOCK_MONOTONIC) / NS_PER_MS / step->n[0] + 1) * step->n[0];
	struct timespec time = { ms / 1000, ms % 1000 * NS_PER_MS };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

void do_alternate(const struct step *step)
{
	long half = step->n[0] * NS_PER_MS / 2;
	long start = now_ns(CLOCK_MONOTONIC);
	long end = deadline(CLOCK_MONOTONIC, step->n[1]);
	int zero = open("/dev/zero", O_RDONLY);
	static char buffer[64 * 1024];

	if (!half)
		errx(2, "alternate needs a period");
	for (long now = start; now < end; now = now_ns(CLOCK_MONOTONIC)) {
		if ((now - start) / half % 2 == 0)
			run_instructions(20000);
		else if (read(zero, buffer, sizeof(buffer)) < 0)
			err(1, "/dev/zero");
	}
	close(zero);
}

/* The marks are instructions that do nothing. */
void do_mark(const struct step *step)
{
#ifdef __aarch64__
	asm volatile("hint #0x7d");
#else
	errx(1, "only arm64 has marks");
#endif
}

void do_mark_end(const struct step *step)
{
#ifdef __aarch64__
	asm volatile("hint #0x7f");
#else
	errx(1, "only arm64 has marks");
#endif
}
