# SPDX-License-Identifier: GPL-2.0
# Each allocation of an operation fails in turn. allocation-long.sh has the other operations.
# needs: only=debug timeout=400

# shellcheck source=selftests/lib/allocation.sh
. /selftests/lib/allocation.sh

test_open_add_and_attach() { fail_each setup; }
test_snapshot_and_ack() { fail_each snapshot; }
test_status() { fail_each status; }
test_close() { fail_each close; }
