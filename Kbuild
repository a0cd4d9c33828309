# SPDX-License-Identifier: GPL-2.0
obj-m := cgperf.o

# One line for each folder, lowest first: see module/layers.
cgperf-y := $(addprefix module/, \
	$(addprefix base/, alloc.o locks.o params.o) \
	$(addprefix pmu/, event.o counter.o) \
	$(addprefix groups/, tree.o demand.o fit.o queue.o) \
	$(addprefix ledger/, ledger.o changes.o rows.o cgroups.o threads.o shares.o waits.o ack.o) \
	$(addprefix cpu/, cpu.o table.o) \
	$(addprefix place/, held.o swap.o turn.o plan.o) \
	$(addprefix wait/, blame.o waiters.o look.o wait.o supply.o) \
	$(addprefix count/, credit.o spill.o resize.o cost.o meters.o slice.o poll.o \
		probes.o tracepoints.o) \
	$(addprefix gauge/, pids.o watch.o gauge.o) \
	$(addprefix provide/, multiplex.o pool.o mode.o provide.o) \
	$(addprefix session/, session.o nesting.o attach.o drain.o control.o \
		hotplug.o close.o) \
	$(addprefix netlink/, admit.o dump.o snapshot.o status.o netlink.o) \
	main.o)

# "make clean" reads no configuration.
ifdef CONFIG_MODULES
$(if $(CONFIG_X86_64)$(CONFIG_ARM64),,$(error cgperf needs CONFIG_X86_64 or CONFIG_ARM64))
$(foreach option,CONFIG_CGROUPS CONFIG_PERF_EVENTS CONFIG_TRACEPOINTS CONFIG_NET \
	CONFIG_RT_MUTEXES, $(if $($(option)),,$(error cgperf needs $(option))))
endif

# Stable kernels carry backports, so compat.h goes by features, not versions.
cgperf-has = $(shell grep -qsw $(1) $(srctree)/include/linux/$(2) && echo -DHAVE_$(3))

ccflags-y := -I$(src)/module -I$(src)/include -I$(src)/include/uapi
# Before Linux 5.18 the kernel is built as C89.
ccflags-y += -std=gnu11 -Wno-declaration-after-statement
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
ccflags-y += $(call cgperf-has,hrtimer_setup,hrtimer.h,HRTIMER_SETUP)
ccflags-y += $(call cgperf-has,timer_delete,timer.h,TIMER_DELETE)
ccflags-y += $(call cgperf-has,__parent,kernfs.h,KERNFS_RCU_PARENT)
ccflags-y += $(call cgperf-has,cntr_mask,perf/arm_pmu.h,PMU_COUNTER_MASK)
ccflags-y += $(call cgperf-has,perf_event_pmu_context,perf_event.h,PMU_CONTEXT)
ccflags-y += $(call cgperf-has,sched_throttle_work,sched.h,TASK_THROTTLE)
ccflags-y += $(call cgperf-has,tracepoint_srcu,tracepoint.h,TRACEPOINT_SRCU)
ccflags-y += $(call cgperf-has,int.prev_state,../trace/events/sched.h,SWITCH_PREV_STATE)
ccflags-y += $(call cgperf-has,rt_mutex_lock_killable,rtmutex.h,RT_MUTEX_KILLABLE)
ccflags-y += $(call cgperf-has,start_poll_synchronize_rcu_expedited,rcutree.h,POLLED_EXPEDITED)
ccflags-y += $(if $(CONFIG_X86_64), \
	$(if $(wildcard $(srctree)/arch/x86/include/asm/cpuid/api.h),-DHAVE_CPUID_API))
