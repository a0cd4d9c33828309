// SPDX-License-Identifier: GPL-2.0
/* Clients of "cgperf serve" on the loopback address: a careful one, and idle and slow ones. */
#include <err.h>
#include <math.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <netinet/in.h>

#define PORT		9724
/* Longer than the server keeps a page. */
#define PAUSE_US	550000

#define REQUEST		"GET /metrics HTTP/1.0\r\n\r\n"

struct sample {
	char *series;
	double value;
};

static int connect_to_server(int buffer_size)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(PORT),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	if (buffer_size)
		setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &buffer_size, sizeof(buffer_size));
	if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)))
		err(1, "connect");
	return fd;
}

static int ask(int buffer_size)
{
	int fd = connect_to_server(buffer_size);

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
	FILE *reply = fdopen(ask(0), "r");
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

static void hold(long clients, int slow)
{
	while (clients--) {
		if (slow) {
			ask(1024);
			usleep(PAUSE_US);
		} else {
			connect_to_server(0);
		}
	}
	puts("holding");
	fflush(stdout);
	pause();
}

int main(int argc, char **argv)
{
	long number = argc == 3 ? strtol(argv[2], NULL, 10) : 0;

	if (number > 0 && !strcmp(argv[1], "watch"))
		watch(number);
	else if (number > 0 && (!strcmp(argv[1], "idle") || !strcmp(argv[1], "slow")))
		hold(number, !strcmp(argv[1], "slow"));
	else
		errx(2, "usage:\n"
		     "  watch N  check N pages for doubled series and falling counters\n"
		     "  idle N   hold N connections that ask nothing\n"
		     "  slow N   hold N that each ask for a new page, and never read it");
	return 0;
}
