# SPDX-License-Identifier: GPL-2.0
#
# Builds the tests' programs under O=DIR, for run-vm, run-tests and run-fuzzers.

CFLAGS ?= -O2 -g
TEST_CFLAGS := -D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter -Werror \
	       -fno-omit-frame-pointer -pthread -I../include -I../include/uapi
TOOL_CFLAGS = $(shell $(MAKE) -s -C ../user print-cflags) -I../user -MMD -MP
TOOL_LIBS = $(O)/libcgperf.a $(shell $(MAKE) -s -C ../user print-libs)

.PHONY: progs
progs: $(patsubst %.c,$(O)/%,$(wildcard progs/*.c))

# A program with more than one file keeps the others in progs/NAME/.
.SECONDEXPANSION:
$(O)/progs/%: progs/%.c $$(wildcard progs/$$*/*.[ch] progs/*.h ../include/uapi/*.h ../include/uapi/*/*.h)
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(CFLAGS) -o $@ $(filter progs/$*.c progs/$*/%.c,$^) -Wl,-z,now \
		-Wl,--as-needed $(shell pkg-config --cflags --libs libnl-genl-3.0) -lm

$(O)/unit/%: unit/%.c $(O)/libcgperf.a
	@mkdir -p $(@D)
	$(CC) -Iunit/shim -I../module $(TEST_CFLAGS) $(TOOL_CFLAGS) $(CFLAGS) -o $@ $< $(TOOL_LIBS) -lcmocka

$(O)/fuzz/%: fuzz/%.c $(O)/libcgperf.a
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(TOOL_CFLAGS) $(CFLAGS) -fsanitize=fuzzer -o $@ $< $(TOOL_LIBS)

-include $(wildcard $(O)/unit/*.d $(O)/fuzz/*.d)
