// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/parse.h"

static bool take_number(const char **text, int base, u64 *value)
{
	char *end = NULL;

	/* strtoull() would also take spaces and a sign. */
	if (!isxdigit((u8)**text))
		return false;
	errno = 0;
	*value = strtoull(*text, &end, base);
	if (errno || end == *text)
		return false;
	*text = end;
	return true;
}

bool parse_u64(const char *text, int base, u64 *value)
{
	return take_number(&text, base, value) && !*text;
}

static bool take_range(const char **text, bool *chosen)
{
	u64 first = 0;

	if (!take_number(text, 10, &first))
		return false;

	u64 last = first;

	if (**text == '-') {
		++*text;
		if (!take_number(text, 10, &last))
			return false;
	}
	if (first > last || last >= CPU_LIMIT)
		return false;
	memset(chosen + first, true, last - first + 1);
	return true;
}

bool parse_cpu_list(const char *text, struct cpu_list *list)
{
	bool chosen[CPU_LIMIT] = {};

	*list = (struct cpu_list){};
	for (bool first = true; *text; first = false)
		if ((!first && *text++ != ',') || !take_range(&text, chosen))
			return false;
	for (u32 cpu = 0; cpu < CPU_LIMIT; cpu++)
		if (chosen[cpu])
			*APPEND(list->cpus, list->count) = cpu;
	return true;
}

static int compare_cpus(const void *a, const void *b)
{
	return COMPARE(*(const u32 *)a, *(const u32 *)b);
}

bool cpu_list_has(const struct cpu_list *list, u32 cpu)
{
	return list->count && bsearch(&cpu, list->cpus, list->count, sizeof(cpu), compare_cpus);
}

int option_number(const char *option, const char *text, u64 min, u64 max, u64 *value)
{
	if (!parse_u64(text, 10, value) || *value < min || *value > max)
		return pr_err("%s takes a whole number from %llu to %llu, not '%s'",
			      option, min, max, text);
	return 0;
}

int option_share(const char *option, const char *text, u32 *millionths)
{
	char *end = NULL;
	double percent = strtod(text, &end);

	/* strtod() would also take spaces, a sign, hexadecimal and "nan". */
	if (*end || text[strspn(text, "0123456789.")] || percent < 0.0001 || percent > 100)
		return pr_err("%s takes a percentage from 0.0001 to 100, such as 1 or 0.5, not '%s'",
			      option, text);
	*millionths = lround(percent * 10000);
	return 0;
}

int option_cpu_list(const char *option, const char *text, struct cpu_list *list)
{
	if (!parse_cpu_list(text, list) || !list->count)
		return pr_err("%s takes a list of CPUs below %d, such as 0,2-3, not '%s'",
			      option, CPU_LIMIT, text);
	return 0;
}

char *read_line(const char *path_format, ...)
{
	char path[PATH_MAX], *line = NULL;
	size_t size = 0;
	va_list args;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);

	FILE *file = fopen(path, "re");

	if (!file)
		return NULL;
	if (getline(&line, &size, file) >= 0) {
		line[strcspn(line, "\n")] = '\0';
	} else {
		free(line);
		line = ferror(file) ? NULL : xstrdup("");
	}
	fclose(file);
	return line;
}

int system_cpus(const char *which, struct cpu_list *list)
{
	char *line = read_line("/sys/devices/system/cpu/%s", which);
	bool parsed = line && parse_cpu_list(line, list);

	free(line);
	if (!parsed)
		return pr_err("cannot read /sys/devices/system/cpu/%s; is sysfs mounted?", which);
	return 0;
}
