// SPDX-License-Identifier: GPL-2.0
/* cgperf serve: a Prometheus exporter. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/serve/cadvisor.h"
#include "cmd/serve/history.h"
#include "cmd/serve/http.h"
#include "cmd/serve/page.h"
#include "event/files/files.h"
#include "netlink/admission.h"
#include "run/watch.h"
#include "util/options.h"
#include "util/rights.h"

#define DEFAULT_ADDRESS	"127.0.0.1:9724"
#define DEFAULT_EVENTS	"{cycles,instructions},{cache-references,cache-misses}," \
			"{branches,branch-misses},cpu-clock,cpu-clock:I," \
			"context-switches,page-faults"
/* As long as Prometheus looks back for a series. */
#define DEFAULT_KEEP	300

/* With no scraper, snapshots are still needed, so that removed cgroups are freed. */
#define UNASKED_NS	(10 * NSEC_PER_SEC)
/* How often to look whether a removed tree is back. */
#define LOOK_NS		NSEC_PER_SEC

enum {
	OPT_LISTEN = OPTION_LONG, OPT_TREE, OPT_CONFIG, OPT_FILES, OPT_DEPTH, OPT_INCLUDE,
	OPT_EXCLUDE, OPT_LEAVES, OPT_CONTAINERS, OPT_NAMES, OPT_PER_CPU, OPT_DELAYS, OPT_KEEP,
	OPT_MAX_OVERHEAD, OPT_HISTORY, OPT_HISTORY_SIZE, OPT_NO_HISTORY,
};

static const struct option_def option_defs[] = {
	{ OPT_LISTEN, "listen", "ADDRESS:PORT", "where to serve (default: " DEFAULT_ADDRESS ")" },
	{ OPT_TREE, "tree", "PATH", "this cgroup and its descendants (default: /)" },
	{ 'e', "event", "EVENTS", "what to count, in perf's syntax" },
	{ OPT_CONFIG, "perf-events-config", "FILE", "what to count, in cAdvisor's JSON" },
	{ OPT_FILES, "metric-file", "FILE", "add events: perf's JSON, or a folder" },
	{ OPT_DEPTH, "depth", "N", "series for only N levels below the tree's root" },
	{ OPT_INCLUDE, "include", "REGEX", "series only for cgroups that match" },
	{ OPT_EXCLUDE, "exclude", "REGEX", "no series for cgroups that match" },
	{ OPT_LEAVES, "leaves", NULL, "series only for containers, and cgroups with no children" },
	{ OPT_CONTAINERS, "containers", NULL, "series only for containers and virtual machines" },
	{ OPT_NAMES, "names", NULL, "labels for the container, pod, namespace, image and unit" },
	{ OPT_PER_CPU, "per-cpu", NULL, "a series for each CPU, in place of their sum" },
	{ OPT_DELAYS, "delays", NULL, "also waits for a CPU, throttling and noisy neighbours" },
	{ OPT_KEEP, "keep-removed", "SECONDS", "how long removed cgroups stay (default: 300)" },
	{ OPT_MAX_OVERHEAD, "max-overhead", "PERCENT", "of a CPU, for reads that trap (default: 1)" },
	{ OPT_HISTORY, "history", "FILE", "keep a history there, for 'cgperf why --at'" },
	{ OPT_HISTORY_SIZE, "history-size", "MB", "the most that it may take (default: 512)" },
	{ OPT_NO_HISTORY, "no-history", NULL, "undo an earlier --history" },
	{}
};

struct server {
	const char *address;
	enum split split;
	bool delays;
	u64 keep_seconds;

	struct watch watch;
	struct series series;
	struct health health;
	struct history history;
	struct http *http;
	u64 next_read;
};

static int take_option(void *ctx, int option)
{
	struct server *server = ctx;
	struct choice *choice = &server->series.choice;

	switch (option) {
	case OPT_LISTEN:
		server->address = optarg;
		return http_check_address(optarg);
	case OPT_TREE:
		return watch_set_tree(&server->watch, optarg);
	case 'e':
		return watch_add_events(&server->watch, optarg);
	case OPT_CONFIG:
		return cadvisor_load(&server->watch.events, optarg);
	case OPT_FILES:
		return files_read_events(optarg);
	case OPT_DEPTH:
		return option_number("--depth", optarg, 0, INT_MAX, &choice->depth);
	case OPT_INCLUDE:
		return patterns_add(&choice->include, "--include", optarg);
	case OPT_EXCLUDE:
		return patterns_add(&choice->exclude, "--exclude", optarg);
	case OPT_LEAVES:
		choice->leaves = true;
		return 0;
	case OPT_CONTAINERS:
		choice->containers = true;
		return 0;
	case OPT_NAMES:
		choice->names = true;
		return 0;
	case OPT_PER_CPU:
		server->split = SPLIT_CPU;
		return 0;
	case OPT_DELAYS:
		server->delays = true;
		return 0;
	case OPT_KEEP:
		return option_number("--keep-removed", optarg, 1, 86400, &server->keep_seconds);
	case OPT_MAX_OVERHEAD:
		return option_share("--max-overhead", optarg, &server->watch.max_overhead);
	case OPT_HISTORY:
	case OPT_NO_HISTORY:
		server->history.path = option == OPT_HISTORY ? optarg : NULL;
		return 0;
	case OPT_HISTORY_SIZE:
		return option_number("--history-size", optarg, 1, 1000000, &server->history.max_mb);
	}
	return 0;
}

static const struct syntax syntax = {
	.usage = "Usage: cgperf serve [OPTION]...\n"
		 "Export every cgroup's counts to Prometheus, at /metrics.\n",
	.options = option_defs,
	.take = take_option,
	.first = OPT_FILES,
};

static int parse_options(struct server *server, int argc, char **argv)
{
	int ret = options_parse(&syntax, server, argc, argv);

	if (ret)
		return ret;
	if (optind < argc)
		return pr_err("serve takes only options, but got '%s'", argv[optind]);
	if (!server->watch.events.nr && watch_add_defaults(&server->watch, DEFAULT_EVENTS))
		return -1;
	server->series.keep = server->keep_seconds * NSEC_PER_SEC;
	server->watch.with_names = choice_needs_names(&server->series.choice);
	if (page_check_labels(&server->watch.events))
		return -1;
	return server->delays ? watch_add_waits(&server->watch, WAITS_NEEDED) : 0;
}

/* The module counts a cgroup and not a path, so a tree made again needs a new session. */
static void follow_tree(struct server *server)
{
	struct reply_header totals = server->health.earlier;

	totals_add(&totals, server->watch.run);
	server->next_read = monotonic_ns() + LOOK_NS;
	if (watch_tree_is_back(&server->watch) && !watch_start(&server->watch, server->split))
		server->health.earlier = totals;
}

/* Ends an interval. If the read fails, its counts go to the next interval. */
static int read_counts(struct server *server)
{
	struct run *run = server->watch.run;
	u64 start = monotonic_ns();

	server->next_read = start + UNASKED_NS;
	if (run_read(run))
		return -1;
	server->health.snapshot_ns = monotonic_ns() - start;
	series_add(&server->series, run, start);
	run_warn(run);

	bool gone = run_targets_gone(run);

	if (gone && !run->targets[0]->root->retired)
		pr_warn("cgroup '%s' was removed; waiting for it to be made again",
			server->watch.path);
	/* The interval is in the series now, so it must not be added again. */
	if (run_ack(run))
		exit(EXIT_FAILURE);
	if (gone)
		follow_tree(server);
	return 0;
}

static int write_page(void *ctx, struct output *page, struct edition edition)
{
	struct server *server = ctx;

	if (read_counts(server))
		return -1;
	server->health.clients_cut = http_clients_cut(server->http);
	series_publish(&server->series, server->watch.run, edition);
	page_write(page, &server->series, server->watch.run, &server->health);
	return 0;
}

static u64 next_deadline(const struct server *server)
{
	return http_deadline(server->http, history_deadline(&server->history, server->next_read));
}

static int serve(struct server *server)
{
	watch_catch_signals();
	/* All that may take CAP_SYS_ADMIN comes first, with one thread and no listener. */
	if (admission_fd() < 0 || layout_ask_in_advance(&server->watch.events) ||
	    rights_drop_admin())
		return -1;
	server->http = http_listen(server->address, write_page, server);
	if (!server->http || watch_start(&server->watch, server->split) || read_counts(server) ||
	    history_start(&server->history, &server->watch))
		return -1;
	watch_warn_unsupported(&server->watch, server->watch.events.nr);
	printf("Serving %s\n", http_url(server->http));
	/* A full log is no reason to stop, nor to fail at the end. */
	if (fflush(stdout) || ferror(stdout))
		pr_warn("cannot print the URL, %s: %m", http_url(server->http));
	clearerr(stdout);

	while (watch_wait(http_fd(server->http), next_deadline(server))) {
		history_run(&server->history);
		http_run(server->http);
		if (monotonic_ns() >= server->next_read)
			read_counts(server);
	}
	return 0;
}

int cmd_serve(int argc, char **argv)
{
	struct server server = {
		.address = DEFAULT_ADDRESS,
		.keep_seconds = DEFAULT_KEEP,
		.watch.max_overhead = WATCH_MAX_OVERHEAD,
		.watch.interval_ns = UNASKED_NS,
		.history.max_mb = HISTORY_DEFAULT_MB,
		.series.choice.depth = ~0ULL,
	};
	int ret = parse_options(&server, argc, argv);
	int status = ret ? EXIT_PARSED(ret) : serve(&server) ? EXIT_FAILURE : EXIT_SUCCESS;

	http_close(server.http);
	history_stop(&server.history);
	series_free(&server.series);
	watch_free(&server.watch);
	return status;
}
