/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CLIENT_H
#define CLIENT_H

#include <err.h>
#include <errno.h>
#include <linux/capability.h>
#include <linux/cgperf.h>
#include <linux/perf_event.h>
#include <netlink/genl/genl.h>
#include <stdbool.h>
#include <stdint.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define CGROUP_ROOT		"/sys/fs/cgroup"

#define check(condition) \
	((condition) ? (void)0 : errx(1, "%s:%d: not true: %s", __FILE__, __LINE__, #condition))

/* A request ended with @error, and its extended ack, if @text is not NULL, has @text in it. */
#define expect(result, error, text) expect_at(__FILE__, __LINE__, result, error, text)
#define succeed(result)		    expect(result, 0, NULL)

/* What receive() returns while more is to come. */
#define MORE	(-1)

struct event {
	uint32_t type;
	uint64_t config, config1, config2;
	uint32_t exclude;
};

#define SOFTWARE(name)	((struct event){ .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##name })

typedef void reader_fn(const struct nlattr *attr, void *data);

/* client.c. Requests return 0 or a positive errno. */
extern int family;
extern __thread char explanation[256];

struct nl_sock *connect_at(uint32_t port);
struct nl_sock *connect_client(void);
struct nl_msg *request_of_size(uint8_t cmd, size_t size);
struct nl_msg *request(uint8_t cmd);
int send_request(struct nl_sock *sock, struct nl_msg *msg);
int receive(struct nl_sock *sock, reader_fn *reader, void *data);
int receive_all(struct nl_sock *sock, reader_fn *reader, void *data);
int ask_reading(struct nl_sock *sock, struct nl_msg *msg, reader_fn *reader, void *data);
int ask(struct nl_sock *sock, struct nl_msg *msg);
void expect_at(const char *file, int line, int result, int error, const char *text);

/* session.c */
void put_event(struct nl_msg *msg, struct event event);
void put_group(struct nl_msg *msg, const uint32_t *events, size_t nr_events);
struct nl_msg *attach_request(const uint64_t *cgroups, size_t nr_cgroups, uint32_t breakdown);
struct nl_msg *good_request(uint8_t cmd, uint32_t event);
int ask_plainly(struct nl_sock *sock, uint8_t cmd);
int add_event(struct nl_sock *sock, struct event event, uint32_t *id);
int attach(struct nl_sock *sock, uint64_t cgroup, uint32_t breakdown, uint32_t event);
int acknowledge(struct nl_sock *sock, uint64_t seq);
struct nl_sock *open_session(void);
struct nl_sock *open_with_faults(uint32_t *event);
struct nl_sock *count_faults(uint64_t cgroup, uint32_t breakdown);
unsigned long count_attached(void);

/* privilege.c */
#define CAPABILITY(name)	(1ULL << CAP_##name)

void use_capabilities(uint64_t wanted);

/* system.c */
uint64_t cgroup_id(const char *name);
uint64_t make_cgroup(const char *name);
void remove_cgroup(const char *name);
void join_cgroup(const char *name);
void fault_in(const char *cgroup, long pages);
const char *numbered(const char *prefix, long number);
uint64_t *make_cgroups(const char *prefix, long count);
void write_file(const char *path, const char *text);
long read_number(const char *path);
void wait_until_unused(void);
void wait_for_success(pid_t child);
void *allocate(size_t count, size_t size);
int load_module(void);
int unload_module(void);

#endif
