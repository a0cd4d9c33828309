# SPDX-License-Identifier: GPL-2.0
#
# "make" builds cgperf.ko and build/cgperf. No target loads the module, except in
# a guest. See install.rst and testing.rst in Documentation.

KDIR		?= /lib/modules/$(shell uname -r)/build
FUZZ_SECONDS	?= 60

MAKEFLAGS += --no-print-directory

all: module tool

module:
	@test -f "$(KDIR)/Makefile" || { \
		echo "No kernel headers in $(KDIR)." >&2; \
		echo "Install them (on Debian: linux-headers-$$(uname -r)), or give KDIR=DIR." >&2; \
		exit 1; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

# If "sudo make install" made build/man, its user could no longer clean.
tool:
	@mkdir -p build/man
	$(MAKE) -C user O=$(CURDIR)/build

include user/packaging/install.mk

clean:
	$(RM) -r build .tmp_* cgperf.ko cgperf.mod* Module.symvers modules.order
	find . \( -name '*.o' -o -name '.*.cmd' -o -name '.*.o.d' \) -delete

demo:
	@selftests/run-vm --arch arm64 --icount --copy selftests/demo -- demo

# DEBUG_KERNEL=1 adds the tests that need the sanitizer kernel, and builds that.
# RESUME=1 does not repeat what has passed.
check:
	@selftests/run-tests $(if $(DEBUG_KERNEL),--debug) $(if $(RESUME),--resume)

check-all:
	@selftests/run-tests --all $(if $(RESUME),--resume)

lint:
	@selftests/run-linters

fuzz:
	@selftests/run-fuzzers $(FUZZ_SECONDS)

bench stress:
	@selftests/$@/run

.PHONY: all module tool clean demo check check-all lint fuzz bench stress
