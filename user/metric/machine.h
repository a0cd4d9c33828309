/* SPDX-License-Identifier: GPL-2.0 */
/* Answers what an expression can ask about the machine. NAN means that the answer is unknown. */
#ifndef CGPERF_METRIC_MACHINE_H
#define CGPERF_METRIC_MACHINE_H

#include "event/event.h"

/* Fails unless @name is a known literal, such as "#smt_on". */
int machine_check_literal(const char *name, struct event_error *err);
/* @cpus is the text of -C, or NULL. */
double machine_literal(const char *name, const char *cpus);

/* Returns 1 if the CPU is @pattern, or on Arm a later revision of it, and otherwise 0. */
double machine_is_cpu(const char *pattern);

#endif /* CGPERF_METRIC_MACHINE_H */
