// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "hot.h"

static void inside_library(long millions)
{
	BURN(millions);
}

void library(long millions)
{
	inside_library(millions);
}
