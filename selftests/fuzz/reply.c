// SPDX-License-Identifier: GPL-2.0
/*
 * Whatever the module sends, from the decoder to the formats. The first byte
 * picks the mode. The rest is snapshots, each after its length in two bytes.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/stat/print/print.h"
#include "event/parse.h"
#include "run/delays.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static const u8 *input;
static size_t input_size;

struct client *client_connect(void)
{
	return (struct client *)&input;
}

void client_close(struct client *client)
{
}

int client_open(struct client *client, const struct cpu_list *cpus, u32 max_overhead, u32 turn_factor)
{
	return 0;
}

int client_add_event(struct client *client, const struct reply_event *event, const char *label,
		     u32 *id, u64 cpus[CLIENT_MASK_WORDS])
{
	*id = event->config;
	return 0;
}

int client_attach(struct client *client, const struct client_attach *attach, const u64 *cgroups,
		  size_t nr_cgroups, u32 *first_target)
{
	return 0;
}

int client_start(struct client *client)
{
	return 0;
}

int client_ack(struct client *client, u64 seq)
{
	return 0;
}

/* Each gets a buffer of its own, so that a read past the end is caught. */
int client_dump(struct client *client, u8 command, reply_fn *handle, void *ctx)
{
	if (input_size < 2)
		return -1;

	struct reply_stream stream = { .handle = handle, .ctx = ctx };
	size_t length = input[0] | input[1] << 8;

	if (length > input_size - 2)
		length = input_size - 2;

	void *buffer = memcpy(xmalloc(length), input + 2, length);

	input += 2 + length;
	input_size -= 2 + length;
	reply_parse(&stream, buffer, length);
	free(buffer);
	return stream.rejected || stream.error ? -1 : 0;
}

static void read_all(struct run *run, const struct print_options *options)
{
	struct output out = { .fd = open("/dev/null", O_WRONLY) };
	struct printer *printer = printer_new(options, run, &out);
	struct delays delays;

	/* A failed read may be tried again, as serve does. */
	while (input_size >= 2) {
		if (run_read(run))
			continue;
		print_interval(printer);
		print_totals(printer, SPAN_TOTAL);
		print_audit(printer);
		print_warnings(printer);
		for (size_t i = 0; i < run->nr_nodes; i++) {
			delays_get(&delays, run, run->nodes[i], options->scope, WAITS_MAX_NEIGHBOURS);
			waits_quantile(delays.waits, 0.5);
		}
		run_ack(run);
	}
	printer_free(printer);
	output_free(&out);
	close(out.fd);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const enum split splits[] = { SPLIT_NONE, SPLIT_THREAD, SPLIT_CPU, SPLIT_SOCKET };
	static struct event_list events;
	struct event_error err;

	if (!size || (!events.nr && event_list_parse(&events, "{cycles,instructions}", &err)))
		return 0;

	bool tree = *data & 4;
	struct cpu_list cpus = { (u32[]){ 0 }, 1 };
	struct run *run = run_new(&events, &cpus, splits[*data & 3]);
	struct print_options options = {
		.format = (*data >> 6) % 3,
		.separator = ",",
		.title = "",
		.cgroups = true,
		.scope = *data & 8 ? SCOPE_OWN : SCOPE_INCLUSIVE,
		.depth = DEPTH_ALL,
		.tops = (u64[]){ 1, 2 },
		.nr_tops = tree ? 2 : 0,
		.metric_only = *data & 16,
		.sort_by = *data & 32 ? SORT_EVENT : SORT_NONE,
	};

	input = data + 1;
	input_size = size - 1;
	run_add_target(run, &(struct target_spec){ .id = 1, .path = "a", .tree = tree });
	run_add_target(run, &(struct target_spec){ .id = 2, .path = "b", .tree = tree });
	if (!run_start(run))
		read_all(run, &options);
	run_free(run);
	return 0;
}
