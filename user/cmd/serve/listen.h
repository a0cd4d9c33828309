/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_SERVE_LISTEN_H
#define CGPERF_SERVE_LISTEN_H

/* Returns -1 after a message unless @address is HOST:PORT, [HOST]:PORT or :PORT. */
int listen_check(const char *address);

/*
 * Returns a listening socket for an address that has passed the check, or -1 after a message.
 * @bound, which the caller frees, is the address and port in numbers.
 */
int listen_on(const char *address, char **bound);

#endif
