/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_SERVE_LISTEN_H
#define CGPERF_SERVE_LISTEN_H

/*
 * A listening socket for HOST:PORT, [HOST]:PORT or :PORT; or -1 after a message.
 * @bound, which the caller frees, is the address and port in numbers.
 */
int listen_on(const char *address, char **bound);

#endif
