// SPDX-License-Identifier: GPL-2.0
/* cgperf selftest: describes the machine, sets up the checks, and cleans up after them. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/selftest/checks.h"
#include "netlink/client.h"
#include "util/options.h"

static const struct option_def option_defs[] = {
	{ 'C', "cpu", "N", "test this CPU; the default is the one that cgperf starts on" },
	{}
};

/* x86 names its model. Arm gives only the numbers of its maker and of its design. */
static void print_model(u32 cpu)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	char line[256], key[32], value[128], model[256] = "unknown model";
	u64 at = 0;

	while (file && fgets(line, sizeof(line), file)) {
		if (sscanf(line, "%31[^\t:] : %127[^\n]", key, value) != 2)
			continue;
		if (!strcmp(key, "processor"))
			parse_u64(value, 10, &at);
		else if (at == cpu && !strcmp(key, "model name"))
			snprintf(model, sizeof(model), "%s", value);
		else if (at == cpu && !strcmp(key, "CPU implementer"))
			sprintf(model, "implementer %.16s", value);
		else if (at == cpu && !strcmp(key, "CPU part"))
			sprintf(model + strlen(model), ", part %.16s", value);
	}
	if (file)
		fclose(file);
	printf("CPU:     %u, %s\n", cpu, model);
}

static void print_machine(const struct selftest *test)
{
	const char *pmu = test->pmu ? test->pmu->name : "none";
	char *design = sysfs_read(SYSFS_PMUS "/%s/caps/pmu_name", pmu);
	char *version = module_version();
	struct utsname system;

	uname(&system);
	print_model(test->cpu);
	printf("Kernel:  %s %s\n", system.release, system.machine);
	printf("PMU:     %s%s%s%s\n", pmu, design ? ", " : "", design ?: "",
	       watchdog_holds_counter() ? "; the NMI watchdog is on" : "");
	printf("Module:  %s\nTool:    %s\n\n", version, CGPERF_VERSION);
	fflush(stdout);
	free(version);
	free(design);
}

/* A missing module or privilege is the first thing to say, and needs no cgroup to find. */
static int try_module(void)
{
	struct client *client = client_connect();
	int ret = client ? client_dump(client, CGPERF_CMD_GET_CPUS, NULL, NULL) : -1;

	client_close(client);
	return ret;
}

static int run_selftest(u32 cpu)
{
	struct selftest test = { .cpu = cpu, .pmu = pmu_of_cpu(cpu) };
	struct signalfd_siginfo caught = {};
	sigset_t fatal;

	if (keep_to_cpu(0, cpu) || try_module())
		return EXIT_FAILURE;
	print_machine(&test);

	/* The workers inherit the mask, so a ^C reaches only this process, which cleans up. */
	sigemptyset(&fatal);
	sigaddset(&fatal, SIGHUP);
	sigaddset(&fatal, SIGINT);
	sigaddset(&fatal, SIGTERM);
	sigprocmask(SIG_BLOCK, &fatal, NULL);
	test.signals = signalfd(-1, &fatal, SFD_NONBLOCK);
	if (test.signals < 0)
		die("cannot wait for signals: %s", strerror(errno));

	int ret = worker_start(&test.workers[0], cpu) ?: worker_start(&test.workers[1], cpu) ?:
		  checks_run(&test);

	if (!ret)
		printf("\n%u passed, %u failed, %u skipped\n", test.verdicts[PASS],
		       test.verdicts[FAIL], test.verdicts[SKIP]);
	ret |= worker_stop(&test.workers[0]) | worker_stop(&test.workers[1]);
	if (read(test.signals, &caught, sizeof(caught)) > 0)
		return 128 + caught.ssi_signo;
	return ret || test.verdicts[FAIL] ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int take_option(void *cpu, int option)
{
	return option_number("--cpu", optarg, 0, CPU_LIMIT - 1, cpu);
}

static const struct syntax syntax = {
	.usage = "Usage: cgperf selftest [OPTION]...\n"
		 "Count known work, to check that cgperf counts rightly on this machine.\n",
	.options = option_defs,
	.take = take_option,
};

int cmd_selftest(int argc, char **argv)
{
	u64 cpu = sched_getcpu();
	int ret = options_parse(&syntax, &cpu, argc, argv);

	if (ret)
		return EXIT_PARSED(ret);
	if (optind < argc) {
		pr_err("selftest takes no argument, but got '%s'", argv[optind]);
		return EXIT_USAGE;
	}
	return run_selftest(cpu);
}
