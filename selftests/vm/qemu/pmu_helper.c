// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A test PMU for TCG: Intel architectural perfmon v2 to v5 with LBRs, or AMD's
 * core counters, as the CPU's vendor says. Enable it with -cpu MODEL,pmu=on.
 *
 * Each translation block subtracts its length from left[user], and calls
 * helper_pmu_tick() if that goes negative. So instructions are exact for each
 * CPU and ring, with or without -icount, and an overflow is taken at the end of
 * the block that makes it. Every other event is a fixed multiple: see rate().
 *
 * CPUID 0x504d5500 + n gives stat[n] of this CPU in EDX:EAX, in any ring.
 * CPUID 0x504d5601 stops its cycles, as a host may, and 0x504d5600 starts them.
 *
 * Under -icount an access to a register takes x-pmu-access-ns, as if it trapped. One
 * that changes a selector's event takes x-pmu-new-event-ns instead.
 */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "cpu.h"
#include "exec/helper-proto.h"
#include "exec/exec-all.h"
#include "hw/i386/apic.h"
#include "hw/i386/apic_internal.h"
#include "sysemu/cpu-timers.h"
#include "tcg/helper-tcg.h"

#define FIXED	       8 /* the index of the first fixed counter */
#define STAT_LEAF      0x504d5500
#define STOP_LEAF      0x504d5600
#define SEL_USR	       BIT_ULL(16)
#define SEL_OS	       BIT_ULL(17)
#define SEL_INT	       BIT_ULL(20)
#define SEL_EN	       BIT_ULL(22)
#define LBR_ON	       BIT_ULL(0)
#define LBR_FREEZE     BIT_ULL(11)
#define LBR_FROZEN     BIT_ULL(58)
#define LBR_CALL_STACK BIT_ULL(9)

enum { KERNEL, USER, RDPMC, RDMSR, WRMSR, RDMSR_OTHER, WRMSR_OTHER, PMI };

/* The bits of LBR_SELECT. */
enum { JCC = 2, CALL, IND_CALL, RET, IND_JMP, JMP, FAR };

static bool amd(X86CPU *cpu)
{
	return IS_AMD_CPU(&cpu->env);
}

static int nr_general(X86CPU *cpu)
{
	return amd(cpu) ? 6 : MIN(cpu->pmu_counters, FIXED);
}

static int version(X86CPU *cpu)
{
	return cpu->pmu_version ?: amd(cpu) ? 1 : 4;
}

static int nr_fixed(X86CPU *cpu)
{
	return amd(cpu) ? 0 : version(cpu) < 5 ? 3 : 4;
}

static uint64_t width_mask(X86CPU *cpu)
{
	return MAKE_64BIT_MASK(0, cpu->pmu_width);
}

static uint64_t global_bit(int i)
{
	return BIT_ULL(i < FIXED ? i : 32 + i - FIXED);
}

/* Events for each 1,000 instructions, by unit mask and event number. */
static const struct {
	uint16_t code;
	uint32_t rate;
} rates[] = {
	{ 0x00c0, 1000 }, /* instructions */
	{ 0x01c0, 1000 }, { 0x003c, 2000 }, /* cycles */
	{ 0x0076, 2000 }, { 0x0300, 1500 }, /* ref-cycles */
	{ 0x0400, 8000 }, /* slots */
	{ 0x013c, 100 }, /* bus-cycles */
	{ 0x00c4, 200 }, /* branches */
	{ 0x00c2, 200 },  { 0x00c5, 7 }, /* branch-misses */
	{ 0x00c3, 7 },	  { 0x4f2e, 50 }, /* cache-references */
	{ 0xff60, 50 },	  { 0x077d, 50 },   { 0x412e, 3 }, /* cache-misses */
	{ 0x0964, 3 },	  { 0x077e, 3 },    { 0x00fe, 1000000000 }, /* to wrap 48 bits */
	{ 0x00ff, 0 }, /* AMD's merge */
};

/* Whether hardware could not count @event on general counter @i. */
static bool misplaced(X86CPU *cpu, int i, unsigned int event)
{
	const uint64_t merge = 0xf000000ffULL;

	/* AMD's event 3 takes an even counter, and the next to carry into. */
	if (amd(cpu))
		return event == 3 && (i % 2 || (cpu->env.pmu.sel[i + 1] & merge) != merge);
	/* Ice Lake's upper four counters lack these, among others. */
	return i >= 4 && ((event >= 0x48 && event <= 0x56) || (event >= 0xd0 && event <= 0xe6));
}

/*
 * What counter @i counts for each 1,000 instructions. An event rNN that is not in
 * rates[] happens NN times an instruction. One that is misplaced counts nothing, and
 * an offcore event counts what its extra register says, so that a test can tell.
 */
static uint64_t rate(X86CPU *cpu, int i, uint64_t sel)
{
	unsigned int event = sel & 0xff;

	if (i < FIXED && misplaced(cpu, i, event))
		return 0;
	if (cpu->env.pmu.cycles_stopped && (sel & 0xffff) == (amd(cpu) ? 0x76 : 0x3c))
		return 0;
	if (!amd(cpu) && (event == 0xb7 || event == 0xbb))
		return (cpu->env.pmu.offcore[event == 0xbb] & 0xffff) * 1000;
	for (int n = 0; n < ARRAY_SIZE(rates); n++)
		if (rates[n].code == (sel & 0xffff))
			return rates[n].rate;
	return event * 1000;
}

/* Counter i's event select, in one form for all; 0 if it is stopped. */
static uint64_t selected(X86CPU *cpu, int i)
{
	static const uint16_t fixed_event[] = { 0xc0, 0x3c, 0x300, 0x400 };
	X86TcgPmu *p = &cpu->env.pmu;
	unsigned int ctrl;

	if (version(cpu) > 1 && !(p->global_ctrl & global_bit(i)))
		return 0;
	if (i < FIXED) {
		bool guest_only = extract64(p->sel[i], 40, 2) == 1;

		return (p->sel[i] & SEL_EN) && !guest_only ? p->sel[i] : 0;
	}
	ctrl = p->fixed_ctrl >> (4 * (i - FIXED));
	return fixed_event[i - FIXED] | (ctrl & 1 ? SEL_OS : 0) | (ctrl & 2 ? SEL_USR : 0) |
	       (ctrl & 8 ? SEL_INT : 0);
}

static int64_t retired(X86TcgPmu *p, int user)
{
	return p->armed[user] - p->left[user];
}

static bool lbr_recording(X86CPU *cpu)
{
	X86TcgPmu *p = &cpu->env.pmu;

	return cpu->pmu_lbr && (p->debugctl & LBR_ON) && !(p->status & LBR_FROZEN);
}

static void overflow(X86CPU *cpu, int i, uint64_t sel)
{
	X86TcgPmu *p = &cpu->env.pmu;

	p->status |= global_bit(i);
	if (!(sel & SEL_INT))
		return;
	p->pending = true;
	if ((p->debugctl & LBR_FREEZE) && version(cpu) >= 4)
		p->status |= LBR_FROZEN;
	else if (p->debugctl & LBR_FREEZE)
		p->debugctl &= ~LBR_ON;
}

/* Bring the counters up to date. A fault can take retired() back a little. */
static void pmu_sync(X86CPU *cpu)
{
	X86TcgPmu *p = &cpu->env.pmu;

	for (int user = 0; user < 2; user++) {
		int64_t insns = retired(p, user) - p->stat[user];

		if (insns <= 0)
			continue;
		p->stat[user] += insns;
		for (int i = 0; i < ARRAY_SIZE(p->ctr); i++) {
			uint64_t sel = selected(cpu, i), milli;

			if (sel & (user ? SEL_USR : SEL_OS)) {
				milli = insns * rate(cpu, i, sel) + p->milli[i];
				p->milli[i] = milli % 1000;
				p->ctr[i] += milli / 1000;
				if (p->ctr[i] > width_mask(cpu)) {
					p->ctr[i] &= width_mask(cpu);
					overflow(cpu, i, sel);
				}
			}
		}
	}
}

/* Intel masks LVTPC on delivery. A masked PMI waits, until it is acked. */
static void deliver(X86CPU *cpu)
{
	APICCommonState *apic = (APICCommonState *)cpu->apic_state;
	X86TcgPmu *p = &cpu->env.pmu;
	uint32_t can_do_io = CPU(cpu)->can_do_io;

	if (!p->pending || !apic || (apic->lvt[APIC_LVT_PERFORM] & APIC_LVT_MASKED))
		return;
	p->pending = false;
	p->stat[PMI]++;
	qemu_mutex_lock_iothread();
	CPU(cpu)->can_do_io = 1; /* or -icount aborts */
	apic_deliver_pmi(cpu->apic_state, !amd(cpu));
	CPU(cpu)->can_do_io = can_do_io;
	qemu_mutex_unlock_iothread();
}

/* Have helper_pmu_tick() called no later than the next overflow. */
static void pmu_arm(X86CPU *cpu)
{
	X86TcgPmu *p = &cpu->env.pmu;
	uint64_t insns[2] = { 1 << 30, 1 << 30 };
	bool shared = false;

	for (int i = 0; i < ARRAY_SIZE(p->ctr); i++) {
		uint64_t sel = selected(cpu, i), n;

		if (!(sel & (SEL_USR | SEL_OS)) || !rate(cpu, i, sel))
			continue;
		n = ((width_mask(cpu) - p->ctr[i] + 1) * 1000 - p->milli[i] - 1) /
		    rate(cpu, i, sel);
		/* Either ring may use up half. That converges. */
		shared = (sel & SEL_USR) && (sel & SEL_OS);
		for (int user = 0; user < 2; user++)
			if (sel & (user ? SEL_USR : SEL_OS))
				insns[user] = MIN(insns[user], n >> shared);
	}
	deliver(cpu);
	for (int user = 0; user < 2; user++) {
		int64_t now = retired(p, user);

		p->deadline[user] = p->pending ? now : now + insns[user];
		p->left[user] = lbr_recording(cpu) ? 0 : p->deadline[user] - now;
		p->armed[user] = now + p->left[user];
	}
}

/* op is the opcode as disas_insn() has it, or 0xf00 + reg for group 5. */
static int branch_kind(unsigned int op)
{
	switch (op) {
	case 0x70 ... 0x7f:
	case 0x180 ... 0x18f:
	case 0xe0 ... 0xe3:
		return JCC;
	case 0xe8:
		return CALL;
	case 0xf02:
		return IND_CALL;
	case 0xc2:
	case 0xc3:
		return RET;
	case 0xf04:
		return IND_JMP;
	case 0xe9:
	case 0xeb:
		return JMP;
	case 0xca:
	case 0xcb:
	case 0xcf:
	case 0xf03:
	case 0xf05:
	case 0x105:
	case 0x107:
	case 0x134:
	case 0x135:
		return FAR;
	default:
		return 0;
	}
}

/* Control has come to env->eip. Record that if the last block jumped there. */
static void lbr_arrive(X86CPU *cpu)
{
	CPUX86State *env = &cpu->env;
	X86TcgPmu *p = &env->pmu;
	int kind = p->branch_kind;

	if (!kind || env->eip == p->branch_next ||
	    (p->lbr_select & (BIT(kind) | (env->hflags & HF_CPL_MASK ? 2 : 1))))
		return;
	if ((p->lbr_select & LBR_CALL_STACK) && kind == RET) {
		p->lbr[0][p->lbr_tos % cpu->pmu_lbr] = p->lbr[1][p->lbr_tos % cpu->pmu_lbr] = 0;
		p->lbr_tos = (p->lbr_tos - 1) % cpu->pmu_lbr;
		return;
	}
	p->lbr_tos = (p->lbr_tos + 1) % cpu->pmu_lbr;
	p->lbr[0][p->lbr_tos] = p->branch_from;
	p->lbr[1][p->lbr_tos] = env->eip;
	p->lbr[2][p->lbr_tos] = 0;
}

void x86_pmu_interrupt(CPUX86State *env)
{
	if (lbr_recording(env_archcpu(env))) {
		lbr_arrive(env_archcpu(env));
		env->pmu.branch_kind = FAR;
		env->pmu.branch_from = env->pmu.branch_next = env->eip;
	}
}

/* At a block's start. last is its size, and its last insn's length and op. */
void helper_pmu_tick(CPUX86State *env, uint32_t last)
{
	X86CPU *cpu = env_archcpu(env);
	X86TcgPmu *p = &env->pmu;
	int user = !!(env->hflags & HF_CPL_MASK);

	if (lbr_recording(cpu)) {
		lbr_arrive(cpu);
		p->branch_kind = branch_kind(last & 0xfff);
		p->branch_next = env->eip + (last >> 16);
		p->branch_from = p->branch_next - extract32(last, 12, 4);
	}
	if (retired(p, user) > p->deadline[user]) {
		pmu_sync(cpu);
		pmu_arm(cpu);
	}
}

static uint64_t *in_array(uint32_t msr, uint32_t first, int nr, uint64_t *array)
{
	return msr - first < nr ? &array[msr - first] : NULL;
}

static uint64_t *amd_register(X86CPU *cpu, uint32_t msr)
{
	X86TcgPmu *p = &cpu->env.pmu;

	switch (msr) {
	case 0xc0010000 ... 0xc0010003:
		return &p->sel[msr & 3];
	case 0xc0010004 ... 0xc0010007:
		return &p->ctr[msr & 3];
	case 0xc0010200 ... 0xc001020b:
		return &(msr & 1 ? p->ctr : p->sel)[(msr & 15) / 2];
	case 0xc0000300:
		return version(cpu) > 1 ? &p->status : NULL;
	case 0xc0000301:
		return version(cpu) > 1 ? &p->global_ctrl : NULL;
	case 0xc0000302:
		return version(cpu) > 1 ? &p->ack : NULL;
	default:
		return NULL;
	}
}

static uint64_t *intel_register(X86CPU *cpu, uint32_t msr)
{
	X86TcgPmu *p = &cpu->env.pmu;

	switch (msr) {
	case MSR_CORE_PERF_FIXED_CTR_CTRL:
		return &p->fixed_ctrl;
	case MSR_CORE_PERF_GLOBAL_STATUS:
		return &p->status;
	case MSR_CORE_PERF_GLOBAL_CTRL:
		return &p->global_ctrl;
	case MSR_CORE_PERF_GLOBAL_OVF_CTRL:
		return &p->ack;
	case MSR_IA32_PERF_CAPABILITIES:
		/* PERF_METRICS, full-width writes, and LBR format 5 or 1. */
		p->capabilities = (version(cpu) >= 5) << 15 | cpu->pmu_full_width << 13 |
				  (cpu->pmu_lbr == 32 ? 5 : !!cpu->pmu_lbr);
		return &p->capabilities;
	case 0x1a6 ... 0x1a7:
		return &p->offcore[msr & 1];
	case 0x1d9:
		return &p->debugctl;
	case 0x1c8:
		return cpu->pmu_lbr ? &p->lbr_select : NULL;
	case 0x1c9:
		return cpu->pmu_lbr ? &p->lbr_tos : NULL;
	}
	return in_array(msr, MSR_P6_EVNTSEL0, nr_general(cpu), p->sel)			      ?:
		       in_array(msr, MSR_P6_PERFCTR0, nr_general(cpu), p->ctr)		      ?:
		       in_array(msr, 0x4c1, nr_general(cpu), p->ctr)			      ?:
		       in_array(msr, MSR_CORE_PERF_FIXED_CTR0, nr_fixed(cpu), p->ctr + FIXED) ?:
		       in_array(msr, 0x680, MIN(cpu->pmu_lbr, 32), p->lbr[0])		      ?:
		       in_array(msr, 0x6c0, MIN(cpu->pmu_lbr, 32), p->lbr[1])		      ?:
		       in_array(msr, 0xdc0, MIN(cpu->pmu_lbr, 32), p->lbr[2]);
}

static void set_edx_eax(CPUX86State *env, uint64_t val)
{
	env->regs[R_EAX] = (uint32_t)val;
	env->regs[R_EDX] = val >> 32;
}

/*
 * The clock is the CPU's budget of instructions less what is left of it, and the budget ends
 * at the next timer. So spend @ns of it, and overdraw if need be: the timer is then late, as
 * after a real trap. The caller must be the last instruction of its block.
 */
static void take_time(X86CPU *cpu, uint32_t ns)
{
	CPUState *cs = CPU(cpu);
	uint16_t *low = &cpu_neg(cs)->icount_decr.u16.low;
	int64_t left;

	if (!ns || !icount_enabled())
		return;
	left = *low + cs->icount_extra - icount_round(ns);
	if (left < 0) {
		cs->icount_budget -= left;
		left = 0;
	}
	*low = MIN(*low, left);
	cs->icount_extra = left - *low;
}

/* KVM keeps its own event while a counter is only disabled and enabled. */
static bool changes_event(X86TcgPmu *p, const uint64_t *reg, uint64_t val)
{
	return reg >= p->sel && reg < p->sel + ARRAY_SIZE(p->sel) && ((*reg ^ val) & ~SEL_EN);
}

/* Returns false if the MSR is not the PMU's. */
bool x86_pmu_msr(CPUX86State *env, bool write)
{
	X86CPU *cpu = env_archcpu(env);
	X86TcgPmu *p = &env->pmu;
	uint32_t msr = env->regs[R_ECX];
	uint64_t val = deposit64((uint32_t)env->regs[R_EAX], 32, 32, env->regs[R_EDX]);
	uint64_t *reg = amd(cpu) ? amd_register(cpu, msr) : intel_register(cpu, msr);

	if (!reg || !cpu->enable_pmu) {
		p->stat[RDMSR_OTHER + write]++;
		return false;
	}
	p->stat[RDMSR + write]++;
	take_time(cpu, write && changes_event(p, reg, val) ? cpu->pmu_new_event_ns :
							     cpu->pmu_access_ns);
	pmu_sync(cpu);
	if (!write) {
		set_edx_eax(env, *reg);
	} else if (reg == &p->ack) {
		p->status &= ~val;
		p->pending &= !!p->status;
	} else if (reg >= p->ctr && reg < p->ctr + ARRAY_SIZE(p->ctr)) {
		/* The legacy addresses extend bit 31. */
		*reg = (msr < MSR_P6_EVNTSEL0 ? (int32_t)val : val) & width_mask(cpu);
	} else if (reg != &p->status) {
		*reg = val;
		p->branch_kind = 0;
	}
	pmu_arm(cpu);
	return true;
}

bool x86_pmu_rdpmc(CPUX86State *env)
{
	X86CPU *cpu = env_archcpu(env);
	uint32_t n = env->regs[R_ECX];
	uint64_t *reg = in_array(n, 0, nr_general(cpu), env->pmu.ctr) ?:
				in_array(n, 1 << 30, nr_fixed(cpu), env->pmu.ctr + FIXED);
	uint64_t metrics = 0x4d331966; /* top-down: 40%, 10%, 20% and 30% */

	if (n == 1 << 29 && version(cpu) >= 5)
		reg = &metrics;
	if (reg) {
		env->pmu.stat[RDPMC]++;
		take_time(cpu, cpu->pmu_access_ns);
		pmu_sync(cpu);
		set_edx_eax(env, *reg);
		pmu_arm(cpu);
	}
	return reg;
}

/* Amend what CPUID has just returned for leaf. */
void x86_pmu_cpuid(CPUX86State *env, uint32_t leaf)
{
	X86CPU *cpu = env_archcpu(env);
	target_ulong *r = env->regs;

	if (leaf - STAT_LEAF < ARRAY_SIZE(env->pmu.stat)) {
		pmu_sync(cpu);
		set_edx_eax(env, env->pmu.stat[leaf - STAT_LEAF]);
		pmu_arm(cpu);
	} else if (leaf - STOP_LEAF < 2) {
		pmu_sync(cpu);
		env->pmu.cycles_stopped = leaf - STOP_LEAF;
		pmu_arm(cpu);
	} else if (!amd(cpu) && leaf == 1) {
		r[R_ECX] |= CPUID_EXT_PDCM;
	} else if (!amd(cpu) && leaf == 0xa) {
		r[R_EAX] = version(cpu) | nr_general(cpu) << 8 | cpu->pmu_width << 16 | 7 << 24;
		r[R_ECX] = version(cpu) < 5 ? 0 : BIT(nr_fixed(cpu)) - 1;
		r[R_EDX] = nr_fixed(cpu) | cpu->pmu_width << 5;
	} else if (amd(cpu) && leaf == 0x80000001) {
		r[R_ECX] |= CPUID_EXT3_PERFCORE;
	} else if (amd(cpu) && leaf == 0x80000022 && version(cpu) > 1) {
		r[R_EAX] = 1; /* PerfMonV2; it needs xlevel=0x80000022 */
		r[R_EBX] = nr_general(cpu);
	}
}
