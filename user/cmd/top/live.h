/* SPDX-License-Identifier: GPL-2.0 */
/* The live view: the terminal, what is drawn on it, and the keys. */
#ifndef CGPERF_TOP_LIVE_H
#define CGPERF_TOP_LIVE_H

#include "cmd/top/state.h"

/* The first counts are shown this soon, whatever the interval. */
#define TOP_FIRST_NS	(250 * NSEC_PER_MSEC)

/* Takes over the terminal. Returns false if stdout cannot show a live view. */
bool terminal_open(void);
void terminal_close(void);
/* Returns the last message that is not yet dismissed, as safe text to be freed; or NULL. */
char *terminal_last_message(void);
void terminal_dismiss_message(void);

void screen_draw(struct top *top);

/* Handles the keys that have been pressed. Returns false if it is time to quit. */
bool keys_take(struct top *top);
extern const char *const keys_help[];

#endif
