// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>
#include <microhttpd.h>

#include "cmd/serve/gzip.h"
#include "cmd/serve/http.h"
#include "cmd/serve/listen.h"
#include "cmd/serve/visitors.h"

/* How often a crowd is looked at, for those who have become idle or slow. */
#define LOOK_NS		(250 * NSEC_PER_MSEC)

/* The library counts a response's readers, and frees its bytes after the last. */
struct version {
	struct MHD_Response *plain;		/* NULL if there is no page */
	struct MHD_Response *gzipped;		/* NULL until it is asked for */
	const char *text;
	size_t length;
	u64 number;				/* from 1 */
	u64 ready_at;
};

struct http {
	struct MHD_Daemon *daemon;
	char *url;
	http_page_fn *write_page;
	void *ctx;
	struct version page;
	struct visitors visitors;
	u64 busy;				/* ns spent making pages */
};

/* While a page is made nobody is served, so that time ages neither a page nor a reader. */
static u64 serving_time(const struct http *http)
{
	return monotonic_ns() - http->busy;
}

static void note_connection(void *ctx, struct MHD_Connection *connection, void **unused,
			    enum MHD_ConnectionNotificationCode code)
{
	struct http *http = ctx;
	struct visitor *visitor = visitors_find(&http->visitors, connection);
	int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;

	if (code == MHD_CONNECTION_NOTIFY_STARTED)
		visitors_add(&http->visitors, connection, fd, serving_time(http));
	else if (visitor)
		visitors_remove(&http->visitors, visitor);
}

static void note_completion(void *ctx, struct MHD_Connection *connection, void **unused,
			    enum MHD_RequestTerminationCode code)
{
	struct http *http = ctx;
	struct visitor *visitor = visitors_find(&http->visitors, connection);

	if (visitor)
		visitor->page = 0;
}

static struct MHD_Response *page_response(void *bytes, size_t size)
{
	struct MHD_Response *response =
		xcheck(MHD_create_response_from_buffer(size, bytes, MHD_RESPMEM_MUST_FREE));

	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
				"text/plain; version=0.0.4; charset=utf-8");
	MHD_add_response_header(response, MHD_HTTP_HEADER_VARY, MHD_HTTP_HEADER_ACCEPT_ENCODING);
	return response;
}

static void drop_page(struct version *page)
{
	if (page->plain)
		MHD_destroy_response(page->plain);
	if (page->gzipped)
		MHD_destroy_response(page->gzipped);
	*page = (struct version){ .number = page->number };
}

static void renew_page(struct http *http, u64 now)
{
	struct output out = { .fd = -1 };

	drop_page(&http->page);
	if (http->write_page(http->ctx, &out)) {
		output_free(&out);
		return;
	}
	http->page = (struct version){
		.plain = page_response(out.buffer, out.used),
		.text = out.buffer,
		.length = out.used,
		.number = http->page.number + 1,
		.ready_at = now,
	};
}

static void compress_page(struct version *page)
{
	size_t size = 0;
	void *bytes = gzip_compress(page->text, page->length, &size);

	page->gzipped = page_response(bytes, size);
	MHD_add_response_header(page->gzipped, MHD_HTTP_HEADER_CONTENT_ENCODING, "gzip");
}

/*
 * Returns NULL if there can be no page. One will do that was fresh when the request came,
 * @waited ns ago, and even an older one is better than cutting off a good reader.
 */
static struct MHD_Response *get_page(struct http *http, u64 waited, bool gzipped)
{
	struct version *page = &http->page;
	u64 now = serving_time(http);

	if ((!page->plain || now - page->ready_at >= HTTP_PAGE_NS + waited) &&
	    visitors_make_room_for_page(&http->visitors, now))
		renew_page(http, now);
	if (gzipped && page->plain && !page->gzipped)
		compress_page(page);
	http->busy += serving_time(http) - now;
	return gzipped ? page->gzipped : page->plain;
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

static enum MHD_Result take_header(void *ctx, enum MHD_ValueKind kind, const char *name,
				   const char *value)
{
	enum gzip_wish *wish = ctx;

	if (value && !strcasecmp(name, MHD_HTTP_HEADER_ACCEPT_ENCODING))
		*wish = gzip_add_wish(*wish, value);
	return MHD_YES;
}

static enum MHD_Result send_page(struct http *http, struct MHD_Connection *connection)
{
	struct visitor *visitor = visitors_find(&http->visitors, connection);
	enum gzip_wish wish = GZIP_UNSAID;

	if (!visitor)
		return MHD_NO;
	MHD_get_connection_values(connection, MHD_HEADER_KIND, take_header, &wish);

	struct MHD_Response *response = get_page(http, visitor_waited(visitor), gzip_is_accepted(wish));

	if (!response)
		return send_text(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
				 "The snapshot failed; cgperf's log says why.\n");
	visitor_begin_page(visitor, http->page.number, serving_time(http));
	return MHD_queue_response(connection, MHD_HTTP_OK, response);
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
					MHD_OPTION_CONNECTION_LIMIT, VISITORS_MAX,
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
	drop_page(&http->page);
	free(http->url);
	free(http);
}

const char *http_url(const struct http *http)
{
	return http->url;
}

u64 http_clients_cut(const struct http *http)
{
	return http->visitors.nr_cut;
}

int http_fd(const struct http *http)
{
	return MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

u64 http_deadline(const struct http *http, u64 latest)
{
	MHD_UNSIGNED_LONG_LONG ms = 0;
	u64 now = monotonic_ns();

	if (http->visitors.count > VISITORS_CROWD)
		latest = MIN(latest, now + LOOK_NS);
	if (MHD_get_timeout(http->daemon, &ms) == MHD_YES)
		latest = MIN(latest, now + ms * NSEC_PER_MSEC);
	return latest;
}

void http_run(struct http *http)
{
	MHD_run(http->daemon);
	visitors_thin_out(&http->visitors, serving_time(http));
}
