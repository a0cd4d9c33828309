// SPDX-License-Identifier: GPL-2.0
/* All that a ledger holds is allocated within the session's limit of memory. */
#include <linux/sizes.h>

#include "base/alloc.h"
#include "base/params.h"
#include "ledger/ledger.h"

void cgperf_ledger_init(struct cgperf_ledger *ledger, struct pid_namespace *pid_ns)
{
	*ledger = (struct cgperf_ledger){
		.attaches = LIST_HEAD_INIT(ledger->attaches),
		.pid_ns = pid_ns,
		.max_cgroups = READ_ONCE(cgperf_params.max_cgroups),
		.max_bytes = (size_t)READ_ONCE(cgperf_params.session_mb) * SZ_1M,
	};
}

/* Zeroed memory, within the session's limit. A failure is counted, to be reported. */
void *cgperf_ledger_alloc(struct cgperf_ledger *ledger, size_t size)
{
	void *memory = NULL;

	if (ledger->bytes + READ_ONCE(ledger->dump_bytes) + size <= ledger->max_bytes)
		memory = cgperf_zalloc(size, GFP_KERNEL | __GFP_NOWARN);
	if (memory)
		ledger->bytes += size;
	else
		ledger->memory_full++;
	return memory;
}

void cgperf_ledger_free(struct cgperf_ledger *ledger, void *memory, size_t size)
{
	ledger->bytes -= size;
	cgperf_free(memory, size);
}
