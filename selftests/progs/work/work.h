/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WORK_H
#define WORK_H

#include <time.h>

struct step {
	void (*run)(const struct step *step);
	const char *text;
	long n[2];
	const struct step *body;
	const struct step *next;
};

void run_steps(const struct step *step);

/* cgroup.c */
int open_cgroup(const char *cgroup, const char *file, int flags);
void join(const char *cgroup);
void do_join(const struct step *step);
void do_join_thread(const struct step *step);
void do_mkdir(const struct step *step);
void do_rmdir(const struct step *step);
void do_mkdirs(const struct step *step);
void do_rmdirs(const struct step *step);
void do_visit(const struct step *step);
void do_churn(const struct step *step);

/* load.c */
long now_ns(clockid_t clock);
void prefault(void);
void take_faults(long count);
void do_faults(const struct step *step);
void do_loop(const struct step *step);
void do_spin(const struct step *step);
void do_sleep(const struct step *step);
void do_align(const struct step *step);
void do_alternate(const struct step *step);
void do_mark(const struct step *step);
void do_mark_end(const struct step *step);

/* task.c */
void do_cpu(const struct step *step);
void do_shuffle(const struct step *step);
void do_fifo(const struct step *step);
void do_deadline(const struct step *step);
void do_promote(const struct step *step);
void do_name(const struct step *step);
void do_threads(const struct step *step);
void do_short_threads(const struct step *step);
void do_fork(const struct step *step);
void do_clone_into(const struct step *step);
void do_wait(const struct step *step);
void do_registers(const struct step *step);
void do_each_turn(const struct step *step);
void do_stop_cycles(const struct step *step);
void do_start_cycles(const struct step *step);
void do_pingpong(const struct step *step);

#endif
