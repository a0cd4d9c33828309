// SPDX-License-Identifier: GPL-2.0
/* Clients of "cgperf serve" on loopback addresses: careful, steady, idle and slow ones. */
#include <err.h>
#include <math.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <netinet/in.h>
#include <sys/wait.h>

#define PORT		9724
/* Longer than the server keeps a page. */
#define PAUSE_US	550000
/* A steady reader takes up to 200 KiB a second. */
#define SIP_BYTES	4096
#define SIP_US		20000

#define REQUEST		"GET /metrics HTTP/1.0\r\n\r\n"

struct sample {
	char *series;
	double value;
};

/* The client's own address is 127.0.0.@host. */
static int connect_to_server(int host, int buffer_size)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(PORT),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	struct sockaddr_in own = {
		.sin_family = AF_INET,
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK - 1 + host),
	};
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	if (fd < 0 || bind(fd, (struct sockaddr *)&own, sizeof(own)))
		err(1, "bind");
	if (buffer_size)
		setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &buffer_size, sizeof(buffer_size));
	if (connect(fd, (struct sockaddr *)&address, sizeof(address)))
		err(1, "connect");
	return fd;
}

static int ask(int host, int buffer_size)
{
	int fd = connect_to_server(host, buffer_size);

	if (write(fd, REQUEST, strlen(REQUEST)) < 0)
		err(1, "write");
	return fd;
}

static int compare_samples(const void *a, const void *b)
{
	return strcmp(((const struct sample *)a)->series, ((const struct sample *)b)->series);
}

static void free_sample(void *sample)
{
	free(((struct sample *)sample)->series);
	free(sample);
}

static void take_sample(void **page, void *const *before, const char *line)
{
	struct sample *sample = malloc(sizeof(*sample));
	const char *space = strrchr(line, ' ');

	if (!sample || !space)
		errx(1, "not a sample: %s", line);
	*sample = (struct sample){ strndup(line, space - line), strtod(space, NULL) };

	struct sample **old = tfind(sample, before, compare_samples);

	if (*(struct sample **)tsearch(sample, page, compare_samples) != sample)
		errx(1, "doubled: %s", line);
	if (!isfinite(sample->value) || sample->value < 0)
		errx(1, "not a count: %s", line);
	if (old && strstr(line, "_total") && sample->value < (*old)->value)
		errx(1, "fell from %.0f: %s", (*old)->value, line);
}

/* Replaces the samples of @page, and returns the number of the new ones. */
static long scrape(void **page)
{
	FILE *reply = fdopen(ask(1, 0), "r");
	void *before = *page;
	char line[8192] = "";
	long count = 0;

	if (!fgets(line, sizeof(line), reply) || !strstr(line, " 200 "))
		errx(1, "refused: %s", line);
	while (fgets(line, sizeof(line), reply) && *line != '\r')
		;
	for (*page = NULL; fgets(line, sizeof(line), reply); count += *line != '#')
		if (*line != '#')
			take_sample(page, &before, line);
	if (!strstr(line, "cgperf_build_info"))
		errx(1, "the page ends early: %s", line);
	tdestroy(before, free_sample);
	fclose(reply);
	return count;
}

static void watch(long times)
{
	void *page = NULL;
	long count = 0;

	while (times--) {
		usleep(PAUSE_US);
		count = scrape(&page);
	}
	printf("%ld\n", count);
}

static void read_steadily(int fd)
{
	FILE *reply = fdopen(fd, "r");
	char line[8192] = "";

	for (size_t bytes = 0; fgets(line, sizeof(line), reply); bytes %= SIP_BYTES) {
		bytes += strlen(line);
		if (bytes >= SIP_BYTES)
			usleep(SIP_US);
	}
	if (!strstr(line, "cgperf_build_info{"))
		errx(1, "the page ends early: %s", line);
}

/* Returns 1 if any of the clients was cut off. */
static int read_together(long clients, int hosts, long pause_us)
{
	int status = 0, failed = 0;

	while (clients--) {
		int fd = ask(1 + clients % hosts, 2 * SIP_BYTES);
		pid_t child = fork();

		if (child < 0)
			err(1, "fork");
		if (!child) {
			read_steadily(fd);
			exit(0);
		}
		close(fd);
		usleep(pause_us);
	}
	while (wait(&status) > 0)
		failed |= !!status;
	return failed;
}

/* The clients come from 127.0.0.2 and the @hosts - 1 addresses after it. */
static void hold(long clients, int hosts, int asking)
{
	while (clients--) {
		if (asking) {
			ask(2 + clients % hosts, 1024);
			usleep(PAUSE_US);
		} else {
			connect_to_server(2 + clients % hosts, 0);
		}
	}
	puts("holding");
	fflush(stdout);
	pause();
}

int main(int argc, char **argv)
{
	long number = argc == 3 || argc == 4 ? strtol(argv[2], NULL, 10) : 0;
	long hosts = argc == 4 ? strtol(argv[3], NULL, 10) : 1;
	const char *mode = number > 0 && hosts > 0 && hosts < 250 ? argv[1] : "";

	if (!strcmp(mode, "steady"))
		return read_together(number, hosts, PAUSE_US);
	if (!strcmp(mode, "crowd"))
		return read_together(number, hosts, 1000);
	if (!strcmp(mode, "watch"))
		watch(number);
	else if (!strcmp(mode, "idle") || !strcmp(mode, "stalled"))
		hold(number, hosts, !strcmp(mode, "stalled"));
	else
		errx(2, "usage: scrape MODE N [ADDRESSES]\n"
		     "  watch    check N pages for doubled series and falling counters\n"
		     "  steady   N clients each ask for a new page, and read it at 200 KiB/s\n"
		     "  crowd    the same, but all at once\n"
		     "  idle     hold N connections that ask nothing\n"
		     "  stalled  hold N that each ask for a new page, and never read it\n"
		     "The clients share so many addresses: from 127.0.0.2 if held, or from 127.0.0.1.");
	return 0;
}
