// SPDX-License-Identifier: GPL-2.0
/*
 * In LD_PRELOAD, this makes a machine look hybrid: as with a real PMU driver, each CPU
 * in the mask $LACKING answers ENOENT for any event but the dummy one.
 */

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

long syscall(long number, ...)
{
	long (*real)(long number, ...) = dlsym(RTLD_NEXT, "syscall");
	const char *lacking = getenv("LACKING");
	long args[6];
	va_list list;

	va_start(list, number);
	for (int i = 0; i < 6; i++)
		args[i] = va_arg(list, long);
	va_end(list);

	if (number == SYS_perf_event_open && lacking && strtol(lacking, NULL, 0) >> (int)args[2] & 1 &&
	    ((struct perf_event_attr *)args[0])->config != PERF_COUNT_SW_DUMMY) {
		errno = ENOENT;
		return -1;
	}
	return real(number, args[0], args[1], args[2], args[3], args[4], args[5]);
}
