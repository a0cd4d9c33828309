// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>
#include <microhttpd.h>

#include "cmd/serve/http.h"
#include "cmd/serve/listen.h"

/* A connection that has been cut keeps its place until the library sees that. */
#define MAX_CONNECTIONS	(2 * HTTP_MAX_CLIENTS)

struct visitor {
	struct MHD_Connection *connection;	/* NULL if the place is free, or it was cut */
	u64 page;				/* the one being sent, or 0 */
	u64 since;				/* it connected, or last asked */
};

struct http {
	struct MHD_Daemon *daemon;
	char *url;
	http_page_fn *write_page;
	void *ctx;
	struct MHD_Response *response;		/* the library counts its readers */
	u64 page;				/* its number, from 1 */
	u64 page_time;
	struct visitor visitors[HTTP_MAX_CLIENTS];
	u64 clients_cut;
};

#define for_each_visitor(v, http) \
	for (struct visitor *v = (http)->visitors; v < (http)->visitors + HTTP_MAX_CLIENTS; v++)

static struct visitor *find_visitor(struct http *http, const struct MHD_Connection *connection)
{
	for_each_visitor(visitor, http)
		if (visitor->connection == connection)
			return visitor;
	return NULL;
}

static void cut(struct http *http, struct visitor *visitor)
{
	int fd = MHD_get_connection_info(visitor->connection,
					 MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;

	/* Without the reset, the kernel would keep what is unsent. */
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 }, sizeof(struct linger));
	shutdown(fd, SHUT_RDWR);
	*visitor = (struct visitor){};
	http->clients_cut++;
}

/* Idle clients must not keep a scraper out, so they go first; then slow ones. */
static struct visitor *make_room(struct http *http)
{
	struct visitor *oldest = http->visitors;

	for_each_visitor(visitor, http)
		if ((COMPARE(!!visitor->page, !!oldest->page) ?:
		     COMPARE(visitor->since, oldest->since)) < 0)
			oldest = visitor;
	cut(http, oldest);
	return oldest;
}

static void note_connection(void *ctx, struct MHD_Connection *connection, void **unused,
			    enum MHD_ConnectionNotificationCode code)
{
	bool started = code == MHD_CONNECTION_NOTIFY_STARTED;
	struct visitor *visitor = find_visitor(ctx, started ? NULL : connection);

	if (started)
		*(visitor ?: make_room(ctx)) = (struct visitor){ connection, 0, monotonic_ns() };
	else if (visitor)
		*visitor = (struct visitor){};
}

static void note_completion(void *ctx, struct MHD_Connection *connection, void **unused,
			    enum MHD_RequestTerminationCode code)
{
	struct visitor *visitor = find_visitor(ctx, connection);

	if (visitor)
		visitor->page = 0;
}

/* The newest page before number @page that is still being sent, or 0. */
static u64 held_before(struct http *http, u64 page)
{
	u64 newest = 0;

	for_each_visitor(visitor, http)
		if (visitor->page < page)
			newest = MAX(newest, visitor->page);
	return newest;
}

static void cut_slow_readers(struct http *http)
{
	u64 oldest_kept = http->page;

	for (int kept = 1; kept < HTTP_MAX_PAGES; kept++)
		oldest_kept = held_before(http, oldest_kept);
	for_each_visitor(visitor, http)
		if (visitor->page && visitor->page < oldest_kept)
			cut(http, visitor);
}

static int renew_page(struct http *http)
{
	struct output page = { .fd = -1 };

	if (http->response)
		MHD_destroy_response(http->response);
	http->response = NULL;
	http->page_time = monotonic_ns();
	if (http->write_page(http->ctx, &page)) {
		output_free(&page);
		return -1;
	}
	http->response = xcheck(MHD_create_response_from_buffer(page.used, page.buffer,
								MHD_RESPMEM_MUST_FREE));
	MHD_add_response_header(http->response, MHD_HTTP_HEADER_CONTENT_TYPE,
				"text/plain; version=0.0.4; charset=utf-8");
	http->page++;
	cut_slow_readers(http);
	return 0;
}

static enum MHD_Result send_text(struct MHD_Connection *connection, unsigned int status,
				 const char *text)
{
	struct MHD_Response *response =
		xcheck(MHD_create_response_from_buffer(strlen(text), (void *)text,
						       MHD_RESPMEM_PERSISTENT));

	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "text/plain");
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");

	enum MHD_Result result = MHD_queue_response(connection, status, response);

	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result send_page(struct http *http, struct MHD_Connection *connection)
{
	struct visitor *visitor = find_visitor(http, connection);
	u64 now = monotonic_ns();

	if (!visitor)
		return MHD_NO;
	if ((!http->response || now - http->page_time >= HTTP_PAGE_NS) && renew_page(http))
		return send_text(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
				 "The snapshot failed; cgperf's log says why.\n");
	visitor->page = http->page;
	visitor->since = now;
	return MHD_queue_response(connection, MHD_HTTP_OK, http->response);
}

static bool has_body(struct MHD_Connection *connection)
{
	const char *length = MHD_lookup_connection_value(connection, MHD_HEADER_KIND,
							 MHD_HTTP_HEADER_CONTENT_LENGTH);

	return (length && strcmp(length, "0")) ||
	       MHD_lookup_connection_value(connection, MHD_HEADER_KIND,
					   MHD_HTTP_HEADER_TRANSFER_ENCODING);
}

static enum MHD_Result answer(void *http, struct MHD_Connection *connection, const char *url,
			      const char *method, const char *version, const char *body,
			      size_t *body_size, void **begun)
{
	if (strcmp(method, MHD_HTTP_METHOD_GET) && strcmp(method, MHD_HTTP_METHOD_HEAD))
		return send_text(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Use GET.\n");
	if (has_body(connection))
		return send_text(connection, MHD_HTTP_CONTENT_TOO_LARGE, "Send no body.\n");

	/* An answer at the first call would close the connection. */
	if (!*begun) {
		*begun = http;
		return MHD_YES;
	}
	if (!strcmp(url, "/metrics"))
		return send_page(http, connection);
	return send_text(connection, strcmp(url, "/") ? MHD_HTTP_NOT_FOUND : MHD_HTTP_OK,
			 "This is cgperf; see /metrics.\n");
}

struct http *http_listen(const char *address, http_page_fn *write_page, void *ctx)
{
	char *bound = NULL;
	int fd = listen_on(address, &bound);

	if (fd < 0)
		return NULL;

	struct http *http = xcalloc(1, sizeof(*http));

	http->url = xasprintf("http://%s/metrics", bound);
	http->write_page = write_page;
	http->ctx = ctx;
	free(bound);
	http->daemon = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, answer, http,
					MHD_OPTION_LISTEN_SOCKET, fd,
					MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
					MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)HTTP_MAX_REQUEST,
					MHD_OPTION_CONNECTION_TIMEOUT, HTTP_IDLE_SECONDS,
					MHD_OPTION_NOTIFY_CONNECTION, note_connection, http,
					MHD_OPTION_NOTIFY_COMPLETED, note_completion, http,
					MHD_OPTION_END);
	if (http->daemon)
		return http;
	pr_err("cannot start the HTTP server: %m");
	http_close(http);
	return NULL;
}

void http_close(struct http *http)
{
	if (!http)
		return;
	if (http->daemon)
		MHD_stop_daemon(http->daemon);
	if (http->response)
		MHD_destroy_response(http->response);
	free(http->url);
	free(http);
}

const char *http_url(const struct http *http)
{
	return http->url;
}

u64 http_clients_cut(const struct http *http)
{
	return http->clients_cut;
}

int http_fd(const struct http *http)
{
	return MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

u64 http_deadline(const struct http *http, u64 latest)
{
	MHD_UNSIGNED_LONG_LONG ms = 0;

	if (MHD_get_timeout(http->daemon, &ms) != MHD_YES)
		return latest;

	u64 own = monotonic_ns() + ms * NSEC_PER_MSEC;

	return MIN(own, latest);
}

void http_run(struct http *http)
{
	MHD_run(http->daemon);
}
