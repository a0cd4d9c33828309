/* SPDX-License-Identifier: GPL-2.0 */
/* What an expression can ask about the machine. NAN means that it does not say. */
#ifndef CGPERF_METRIC_MACHINE_H
#define CGPERF_METRIC_MACHINE_H

#include "event/event.h"

/* @name is such as "#smt_on". */
int machine_check_literal(const char *name, struct event_error *err);
/* @cpus is the text of -C, or NULL. */
double machine_literal(const char *name, const char *cpus);

/* 1 if the CPU is @id, or on Arm a later revision of it; else 0. */
double machine_is_cpu(const char *id);

#endif /* CGPERF_METRIC_MACHINE_H */
