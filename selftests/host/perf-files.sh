# SPDX-License-Identifier: GPL-2.0
# perf's own event files, on made-up machines, against a perf that has them built in.
# needs: slow timeout=3000

# shellcheck source=selftests/lib/machines.sh
. "$TOP/selftests/lib/machines.sh"
# shellcheck source=selftests/lib/perf-files.sh
. "$TOP/selftests/lib/perf-files.sh"

# Each CPU's folder, its id, and what libpfm4 calls it. An x86 libpfm4 has no Arm CPUs.
CPUS='x86/skylakex GenuineIntel-6-55-4 skx
x86/icelakex GenuineIntel-6-6A-6 icx
x86/sapphirerapids GenuineIntel-6-8F-8 spr
x86/amdzen2 AuthenticAMD-23-31-0 amd64_fam17h_zen2
x86/amdzen3 AuthenticAMD-25-1-1 amd64_fam19h_zen3
x86/amdzen4 AuthenticAMD-25-11-1 amd64_fam19h_zen4
arm64/arm/neoverse-n1 0x00000000410fd0c0 -'

# for_each_cpu FUNCTION: it gets the CPU's $folder and $libpfm, and perf 6.12's $tree.
for_each_cpu() {
	tree=$(perf_files 6.12)
	while read -r name id libpfm; do
		folder=$tree/arch/$name
		make_machine "$id"
		"$1" </dev/null
	done <<-EOF
	$CPUS
	EOF
}

# The names in the CPU's folder, read without cgperf.
core_events() {
	jq -r 'arrays | .[] | select((.Unit or .MetricExpr) | not) | .EventName // .ArchStdEvent // empty' \
		"$folder"/*.json | sort -u
}

# "NAME TYPE CONFIG CONFIG1" for each core event, from what perf would ask of the kernel.
perfs_codes() {
	perf=$(perf_with_tables)
	for event in $(core_events); do
		"$perf" stat -vv -e "$event" true 2>&1 | awk -v name="$event" '
			BEGIN { config = config1 = 0 }
			/^perf_event_attr:/ { seen = 1 }
			seen && $1 == "type" { type = $2 }
			seen && $1 == "config" { config = $2 }
			seen && /config1/ { config1 = $NF }
			seen && /^---/ { exit }
			END { print name, type, config, config1 }'
	done
}

compare_codes() {
	perfs_codes | sort >theirs
	LIBPFM_FORCE_PMU=none codes --metric-file "$tree" 2>said | sort >ours
	check_silent cat said
	check_ge "$(wc -l <theirs)" 100
	check_silent diff theirs ours
	note "$name: $(wc -l <ours) events"
	[ "$libpfm" = - ] || compare_libpfm
}

# Without the files, a name is either unknown or has perf's code.
compare_libpfm() {
	LIBPFM_FORCE_PMU=$libpfm codes 2>corrected >alone
	# libpfm4 has A.B_C for A.B.C, and capitals.
	awk '{ $1 = toupper($1); gsub(/\./, "_", $1) }
		NR == FNR { code[$1] = $0; next }
		$1 in code { print code[$1] >"wanted"; print >"got" }' theirs alone
	check_silent diff wanted got
	check_ge "$(wc -l <got)" 1
	note "$name: libpfm4 lists $(wc -l <got) of them, and $(wc -l <corrected) are corrected"
}

test_every_core_event_has_perfs_code() {
	for_each_cpu compare_codes
}

# A metric is not a core metric if it needs a PMU that counts for a whole core or package.
count_metrics() {
	jq -r 'arrays | .[] | .MetricName // empty' "$folder"/*.json >names
	LIBPFM_FORCE_PMU=none cgperf list --metric-file "$tree" metric >listed
	awk 'NR == FNR { state[$1] = "missing"; next }
		/^  [^ ]/ { name = $1; if (name in state) state[name] = "good" }
		/^ *Not on this machine/ && name in state {
			shared = /is an uncore PMU|no PMU .(uncore_|cha|imc|cstate_|power)/
			state[name] = shared ? "uncore" : "bad"
		}
		END { for (name in state) print state[name], name }' names listed >states
	good=$(grep -c ^good states) core=$(grep -vc ^uncore states)
	check_ge $((100 * good / core)) 95 "percent of $name's core metrics"
	note "$name: $good of $core core metrics, of $(wc -l <states) in all"
}

test_core_metrics_can_be_counted() {
	for_each_cpu count_metrics
}

# load_all TREE: each file by itself, on a machine that has both of Intel's kinds of core.
load_all() {
	make_alder_lake
	find "$1" -name '*.json' >files
	while read -r file; do
		cgperf list --raw-dump --metric-file "$file" metric >>listed 2>>said ||
			fail "$file is refused: $(tail -n 1 said)"
	done <files
	# perf's own file for the i.MX 95 does define a metric twice.
	check_not grep -v -e 'is for another CPU than this one' -e 'imx95.* is defined twice' said
	xargs cat <files | jq -s 'map(arrays) | add | map(select(.MetricExpr))' >all.json
	jq -r '.[] | .MetricName // .ArchStdEvent' all.json >names
	check_not grep -vixFf listed names
	check_ge "$(wc -l <names)" 4000
	note "$(wc -l <names) metrics in $(wc -l <files) files"
}

test_every_file_of_perf_6_12_loads() {
	load_all "$(perf_files 6.12)"

	# cgperf has no use for thresholds, but they are in the same grammar.
	jq '[.[].MetricThreshold | select(. and . != "")] | to_entries |
		map({MetricName: "t\(.key)", MetricExpr: .value})' all.json >thresholds.json
	check cgperf list --raw-dump --metric-file thresholds.json metric >listed 2>said
	check_silent cat said
	check_eq "$(grep -c '^t[0-9]' listed)" "$(jq length thresholds.json)"
}

test_every_file_of_perf_7_3_loads() {
	load_all "$(perf_files 7.3 trixie-backports)"
}
