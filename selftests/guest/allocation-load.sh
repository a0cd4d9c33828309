# SPDX-License-Identifier: GPL-2.0
# Each allocation of loading the module fails in turn, which takes over a hundred loads.
# needs: only=debug timeout=600 slow

# shellcheck source=selftests/lib/allocation.sh
. /selftests/lib/allocation.sh

test_load() {
	reload_module
	fail_each load
}
