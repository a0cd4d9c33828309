// SPDX-License-Identifier: GPL-2.0
#include "cpu/cpu.h"

struct cgperf_cpu __percpu *cgperf_cpus __read_mostly;
struct cpumask cgperf_counted;
