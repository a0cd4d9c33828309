# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# For the guest tests of waits for a CPU. Their load lives under the cgroup p, and is frozen
# except while it is being counted, so that the kernel's own figures cover the same time.

# load CGROUP WORK...: start it in p/CGROUP, with the cpu controller on all the way down.
load() {
	_cgroup=p/$1
	shift
	cg_make "$_cgroup"
	_above=$_cgroup
	_path=$CG
	while [ "$_above" ]; do
		echo +cpu >"$_path/cgroup.subtree_control"
		_path=$_path/${_above%%/*}
		case $_above in */*) _above=${_above#*/} ;; *) _above='' ;; esac
	done
	echo 1 >"$CG/p/cgroup.freeze"
	# It freezes as it joins. Pinned only after that, it would begin on some other CPU.
	if [ "$1" = cpu ]; then
		_cpu=$2
		shift 2
		work cpu "$_cpu" join "$_cgroup" "$@" &
	else
		work join "$_cgroup" "$@" &
	fi
	wait_for grep -qx $! "$CG/$_cgroup/cgroup.procs"
}

# weighted_neighbours CPU
weighted_neighbours() {
	load heavy cpu "$1" spin forever
	load light cpu "$1" spin forever
	echo 300 >"$CG/p/heavy/cpu.weight"
}

freeze() {
	echo 1 >"$CG/p/cgroup.freeze"
	wait_for grep -qx 'frozen 1' "$CG/p/cgroup.events"
}

# thaw_for COMMAND...
thaw_for() {
	echo 0 >"$CG/p/cgroup.freeze"
	"$@"
	freeze
}

# count_delays COMMAND...: let the load run meanwhile. The pairs are then in the file "pairs".
count_delays() {
	# The shell's own commands would be neighbours too.
	keep_to_cpu 0
	start pairs cgperf delays -x, -o pairs
	thaw_for "$@"
	stop pairs
}

# pair CGROUP BEHIND: in ms.
pair() {
	CGROUP=$1 BEHIND=$2 awk -F, '$1 == ENVIRON["CGROUP"] && $2 == ENVIRON["BEHIND"] { ns += $3 }
		END { printf "%.3f\n", ns / 1e6 }' pairs
}

# figure CGROUP FIELD: total, median, p99 and unsure are in ms.
figure() {
	awk -F, -v cgroup="$1" -v name="$2" 'BEGIN {
		at["total"] = 4; at["waits"] = 5; at["median"] = 6; at["p99"] = 7; at["unsure"] = 8
	}
	$1 == cgroup { printf "%.3f\n", $at[name] / (name == "waits" ? 1 : 1e6); exit }' pairs
}

# percent_of PART WHOLE
percent_of() {
	awk -v part="$1" -v whole="$2" 'BEGIN { printf "%.1f\n", 100 * part / whole }'
}

# share CGROUP BEHIND: of its whole wait, in percent.
share() {
	percent_of "$(pair "$1" "$2")" "$(figure "$1" total)"
}

check_pairs_add_up() {
	check test -s pairs
	# shellcheck disable=SC2016 # for awk
	check_silent awk -F, '{ sum[$1] += $3; total[$1] = $4 }
		END { for (name in sum) if (sum[name] != total[name]) print name }' pairs
}

# schedstat CGROUP FIELD: the sum over its threads. Field 2 is ns of waiting, and 3 is waits.
schedstat() {
	sed 's|.*|/proc/&/schedstat|' "$CG/$1/cgroup.threads" | xargs cat |
		awk -v field="$2" '{ sum += $field } END { printf "%.0f\n", sum }'
}

# ms NS
ms() {
	awk -v ns="$1" 'BEGIN { printf "%.3f\n", ns / 1e6 }'
}

# limit CGROUP: to a fifth of a CPU.
limit() {
	echo '10000 50000' >"$CG/$1/cpu.max"
}

throttled_ms() {
	awk '$1 == "throttled_usec" { print $2 / 1000 }' "$CG/$1/cpu.stat"
}
