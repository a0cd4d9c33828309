// SPDX-License-Identifier: GPL-2.0
/* Names the cgroups on stdin from the files under argv[1], and prints the CPU time in ms. */
#include <stdio.h>

#include "names/names.h"
#include "names/runtime.h"

int main(int argc, char **argv)
{
	clock_t start = clock();
	char path[4096];

	runtime_root = argv[1];

	struct namer *namer = namer_new(true);

	while (scanf("%4095s", path) == 1) {
		struct names names = {};

		names_update(&names, namer, path);
		if (!names.fields[NAME_CONTAINER])
			die("%s has no name", path);
		names_free(&names);
	}
	namer_free(namer);
	printf("%.0f\n", 1000.0 * (clock() - start) / CLOCKS_PER_SEC);
	return 0;
}
