/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_SELFTEST_CHECKS_H
#define CGPERF_SELFTEST_CHECKS_H

#include "cmd/selftest/state.h"

/* Prints a line for each check, and the costs. Returns -1, after a message, if it cannot finish. */
int checks_run(struct selftest *test);

#endif
