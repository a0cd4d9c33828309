# SPDX-License-Identifier: GPL-2.0
# The x86 cases on the other models of the PMU.
# needs: model=icelake model=haswell model=unknown-intel model=amd-v2 smp=2 perf slow
# needs: timeout=300

# shellcheck source=selftests/lib/x86.sh
. /selftests/lib/x86.sh
