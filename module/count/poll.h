/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_POLL_H
#define CGPERF_POLL_H

#include "cpu/cpu.h"

struct linux_binprm;

void cgperf_poll_init(struct cgperf_cpu *cpu);
void cgperf_poll_update(struct cgperf_cpu *cpu);
void cgperf_poll_exec(void *cpus, struct task_struct *task, pid_t old_pid,
		      struct linux_binprm *program);

#endif /* CGPERF_POLL_H */
