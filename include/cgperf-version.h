/* SPDX-License-Identifier: GPL-2.0 */
/* The release, of both the module and the tool. */
#ifndef CGPERF_VERSION
#define CGPERF_VERSION	"0.2.0"
#endif
