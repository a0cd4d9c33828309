/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers and CPU lists, as users type them and as sysfs shows them. */
#ifndef CGPERF_PARSE_H
#define CGPERF_PARSE_H

#include "util/util.h"

/* The kernel's largest NR_CPUS. */
#define CPU_LIMIT	8192

/* The CPUs are in rising order, without repeats. The list's owner frees @cpus. */
struct cpu_list {
	u32 *cpus;
	size_t count;
};

/* Fails unless all of @text is a number without a sign. @base is as for strtoull(). */
bool parse_u64(const char *text, int base, u64 *value);
/* Parses a list such as "0,2-3". An empty text is an empty list. */
bool parse_cpu_list(const char *text, struct cpu_list *list);
bool cpu_list_has(const struct cpu_list *list, u32 cpu);

/* These take an option's argument, or say what is wrong and return -1. */
int option_number(const char *option, const char *text, u64 min, u64 max, u64 *value);
int option_share(const char *option, const char *text, u32 *millionths);
int option_cpu_list(const char *option, const char *text, struct cpu_list *list);

/* Returns a file's first line without its newline, to be freed; or NULL, and sets errno. */
char *read_line(const char *path_format, ...) __printf(1, 2);
/* @which is "online", "present" or "possible". Returns -1 after a message. */
int system_cpus(const char *which, struct cpu_list *list);

#endif
