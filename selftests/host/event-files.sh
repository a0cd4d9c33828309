# SPDX-License-Identifier: GPL-2.0
# Events from files in perf's format, on made-up machines.

# shellcheck source=selftests/lib/machines.sh
. "$TOP/selftests/lib/machines.sh"

ZEN2=AuthenticAMD-23-31-0

# write FILE JSON, with ' for ".
write() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "$2" | tr "'" '"' >"$1"
}

# code_of FILE NAME: its type, config and config1.
code_of() {
	codes --metric-file "$1" "$2" | awk -v name="$2" '$1 == name { print $2, $3, $4 }'
}

# defined FIELDS: the code of an event that has them. Messages go to the file "said".
defined() {
	write e.json "[{'EventName': 'MINE', $1}, {'EventName': 'OTHER', 'EventCode': '1'}]"
	code_of e.json MINE 2>said
}

# refused FIELDS REASON
refused() {
	defined "$1" >code
	check_silent cat code
	check_contains "$(cat said)" "e.json: event 'MINE': $2"
	check_eq "$(code_of e.json OTHER 2>said)" '4 0x1 0'
	check_error "$2" cgperf stat -e MINE --metric-file e.json --help
}

write_tree() {
	write tree/arch/x86/mapfile.csv 'Family-model,Version,Filename,EventType
GenuineIntel-6-55-[01234],v1,early,core
GenuineIntel-6-(55|6A),v1,late,core
AuthenticAMD-23-[[:xdigit:]]+,v1,zen,core'
	write tree/arch/x86/early/a.json "[{'EventName': 'MINE', 'EventCode': '0x11'}]"
	write tree/arch/x86/late/a.json "[{'EventName': 'MINE', 'EventCode': '0x22'}]"
	write tree/arch/x86/zen/a.json "[{'MetricName': 'twice', 'MetricExpr': '2 * mine'}]"
	write tree/arch/x86/zen/b.json "[{'EventName': 'MINE', 'EventCode': '0x1c0'}]"
	write tree/arch/x86/zen/metricgroups.json "{'Memory': 'About memory'}"
	write tree/arch/arm64/mapfile.csv '# Comment
0x00000000410fd050,v1,arm/a55,core
0x00000000410fd0b0,v1,arm/a76,core'
	write tree/arch/arm64/common.json "[{'EventName': 'COMMON', 'EventCode': '0x4004'},
		{'MetricName': 'share', 'MetricExpr': 'COMMON', 'MetricGroup': 'Inherited'}]"
	write tree/arch/arm64/arm/a55/a.json "[{'EventName': 'MINE', 'EventCode': '0x55'}]"
	write tree/arch/arm64/arm/a76/a.json "[{'EventName': 'MINE', 'EventCode': '0x76'},
		{'ArchStdEvent': 'common'}, {'ArchStdEvent': 'share', 'MetricExpr': 'MINE / 2'}]"
}

test_the_map_chooses_the_folder() {
	write_tree
	make_machine GenuineIntel-6-55-4
	for top in tree tree/arch tree/arch/x86 tree/arch/x86/early; do
		check_eq "$(code_of $top MINE 2>&1)" '4 0x11 0'
	done
	make_machine GenuineIntel-6-55-7
	check_eq "$(code_of tree MINE)" '4 0x22 0'
	check_contains "$(code_of tree/arch/x86/early MINE 2>&1)" 'is for another CPU than this one'
	make_machine $ZEN2
	check_eq "$(code_of tree MINE 2>&1)" '4 0x1000000c0 0'
	check cgperf list --metric-file tree metric twice >shown
	check_not grep 'Not on' shown
	make_machine GenuineIntel-6-5-5
	check_error 'has no folder for this CPU, GenuineIntel-6-5-5' cgperf list --metric-file tree
}

test_arm_files_inherit_standard_entries() {
	write_tree
	make_machine 0x00000000414fd0b1
	check_eq "$(code_of tree COMMON 2>&1)" '8 0x4004 0'
	check_eq "$(code_of tree/arch/arm64/arm/a76/a.json COMMON 2>&1)" '8 0x4004 0'
	check_contains "$(cgperf list --metric-file tree metric Inherited)" '= MINE / 2'
	cp -r tree/arch/arm64/arm/a76 alone
	check_contains "$(code_of alone MINE 2>&1)" "leave this file in perf's tree"
}

test_each_kind_of_arm_core_gets_its_own_folder() {
	write_tree
	make_big_little
	check_eq "$(codes --metric-file tree /MINE/ | xargs)" 'big/MINE/ 9 0x76 0 little/MINE/ 8 0x55 0'
	check_eq "$(codes --metric-file tree/arch/arm64/arm/a76 /MINE/ 2>&1)" 'big/MINE/ 9 0x76 0'
	check_error "'little' has no term or event 'COMMON'" \
		cgperf stat --metric-file tree -e little/COMMON/ --help
}

test_an_e_core_never_gets_a_p_cores_code() {
	make_alder_lake
	write e.json "[{'EventName': 'BOTH', 'EventCode': '0x11', 'Unit': 'cpu_core'},
		{'EventName': 'BOTH', 'EventCode': '0x22', 'Unit': 'cpu_atom'},
		{'EventName': 'P_ONLY', 'EventCode': '0x33', 'Unit': 'cpu_core'},
		{'EventName': 'UNSAID', 'EventCode': '0x44'},
		{'MetricName': 'of_p', 'MetricExpr': 'P_ONLY', 'Unit': 'cpu_core'},
		{'MetricName': 'by_event', 'MetricExpr': 'P_ONLY', 'Unit': 'cpu_atom'},
		{'MetricName': 'by_terms', 'MetricExpr': 'P_ONLY@cmask=1@', 'Unit': 'cpu_atom'},
		{'MetricName': 'by_metric', 'MetricExpr': 'of_p', 'Unit': 'cpu_atom'},
		{'MetricName': 'mistyped', 'MetricExpr': 'cycles', 'Unit': 'cpu-atom'}]"
	check_eq "$(code_of e.json cpu_core/BOTH/) $(code_of e.json cpu_atom/BOTH/)" '4 0x11 0 10 0x22 0'
	set -- cgperf stat --metric-file e.json
	check_error "'cpu_atom' has no term or event 'P_ONLY'" "$@" -e cpu_atom/P_ONLY/
	check_error 'does not say which kind of core' "$@" -e cpu_atom/UNSAID/
	check_error "'cpu_atom' has no term or event 'P_ONLY'" "$@" -M by_event
	check_error "'cpu_atom' has no term or event 'P_ONLY'" "$@" -M by_terms
	check_error "'of_p' is a metric of cpu_core" "$@" -M by_metric
	check_error "is no kind of core on this machine; did you mean 'cpu_atom'?" "$@" -M mistyped
}

test_each_field_reaches_its_bits() {
	make_machine GenuineIntel-6-55-4
	check_eq "$(defined "'EventCode': '0xc2', 'UMask': '0x4', 'CounterMask': '16', 'Invert': '1',
		'EdgeDetect': '1', 'AnyThread': '1', 'SampleAfterValue': '3'")" '4 0x10a404c2 0'
	check_eq "$(defined "'EventCode': '0xB7, 0xBB', 'MSRIndex': '0x1a6,0x1a7',
		'MSRValue': '0x3FBC000001'")" '4 0xb7 0x3fbc000001'
	check_eq "$(defined "'EventCode': '1', 'MSRIndex': '0x3F7', 'MSRValue': '0x8'")" '4 0x1 0x8'
	check_eq "$(defined "'EventCode': '1', 'MSRIndex': '0x00', 'MSRValue': '0x00'")" '4 0x1 0'
	check_eq "$(defined "'ConfigCode': '0x1234'")" '4 0x1234 0'
	check_eq "$(defined "'EventCode': '1', 'Filter': 'ldlat=3'")" '4 0x1 0x3'
	write intel.json "{'Header': {}, 'Events': [{'EventName': 'INST_RETIRED.ANY',
		'EventCode': '0x00', 'UMask': '0x01', 'TakenAlone': '1'}]}"
	check_eq "$(code_of intel.json INST_RETIRED.ANY 2>&1)" '4 0xc0 0'
}

test_a_near_miss_gives_the_same_code_or_a_reason() {
	make_machine GenuineIntel-6-55-4
	check_eq "$(defined "'eventcode': ' 0XC2 ', 'Umask': 4, 'Invert': null")" '4 0x4c2 0'
	check_silent cat said
	refused "'EventCode': 'c2'" "EventCode 'c2' must be decimal, or begin with 0x"
	refused "'EventCode': '1,5'" "EventCode '1,5' must be decimal"
	refused "'EventCode': '1', 'UMaks': '0x4'" "the key 'UMaks' is unknown; did you mean 'UMask'?"
	refused "'EventCode': '1', 'Threshold': '2'" "the key 'Threshold' is unknown"
	refused "'EventCode': '1', 'UMask': '1', 'umask': '2'" 'UMask is given twice'
	refused "'EventCode': '1', 'Invert': true" 'Invert is not a string'
	refused "'EventCode': '1', 'MSRValue': '0x8'" 'MSRValue needs an MSRIndex'
	refused "'BriefDescription': 'No code'" 'EventCode is missing'
	refused "'EventCode': '', 'UMask': '0x01'" 'EventCode is missing'
	defined "'EventCode': '1', 'UMask': '0x100'" >code
	check_contains "$(cat listed)" "the term 'umask' is at most 255"
	write e.json "[{'EventName': 'branches', 'EventCode': '1'}]"
	check_contains "$(cgperf list --metric-file e.json sw 2>&1)" "is a generic event's name"
}

test_what_is_given_twice_is_reported() {
	make_machine $ZEN2
	write e.json "[{'EventName': 'MINE', 'EventCode': '1'}, {'EventName': 'mine', 'EventCode': '2'},
		{'MetricName': 'm', 'MetricExpr': '1'}, {'MetricName': 'm', 'MetricExpr': '2'}]"
	check_eq "$(code_of e.json mine 2>said)" '4 0x2 0'
	check_contains "$(cat said)" "e.json: event 'mine' is defined twice"
	check_contains "$(cat said)" "e.json: metric 'm' is defined twice"
	write e.json "[{'MetricName': 'first', 'MetricExpr': '1', 'MetricName': 'second'}]"
	check_error 'e.json: line 1, column 56: duplicate object key' cgperf list --metric-file e.json metric
}

test_a_bad_file_costs_only_itself() {
	make_machine $ZEN2
	write folder/a.json '[{'
	write folder/b.json "[7, {'EventName': 'MINE', 'EventCode': '3'}, {'EventCode': '4'}]"
	write folder/notes.txt 'Not JSON'
	check_eq "$(code_of folder MINE 2>said)" '4 0x3 0'
	check_contains "$(cat said)" 'folder/a.json: line 2'
	check_contains "$(cat said)" 'folder/b.json: entry 1: it is not an object'
	check_contains "$(cat said)" 'folder/b.json: entry 3: EventName is missing'
	check_eq "$(wc -l <said)" 3
}

test_the_files_come_first_wherever_they_stand() {
	make_machine $ZEN2
	write e.json "[{'EventName': 'MINE', 'EventCode': '3'},
		{'EventName': 'SHARED', 'EventCode': '3', 'Unit': 'L3PMC'}]"
	for command in stat top serve; do
		check cgperf $command -e mine:u --metric-file e.json --help >help
		check_error 'no such event' cgperf $command -e mine:u --help
		check_error "its Unit 'L3PMC' is an uncore PMU" \
			cgperf $command -e shared --metric-file e.json --help
	done
}

test_libpfm4_is_corrected_aloud_and_gives_way_to_the_files() {
	[ "$(uname -m)" = x86_64 ] || skip "libpfm4 has Intel's names only on x86"
	make_machine GenuineIntel-6-8F-8
	export LIBPFM_FORCE_PMU=spr
	check_eq "$(codes UOPS_RETIRED.MS 2>said)" 'UOPS_RETIRED.MS 4 0x4c2 0x8'
	check_contains "$(cat said)" "libpfm4 has another code for 'UOPS_RETIRED.MS' than perf does"
	check_contains "$(cgperf stat -e uops_retired:ms:c=3 --help 2>&1 >help)" 'config=0x30004c2'
	check_eq "$(codes UOPS_RETIRED.SLOTS 2>&1)" 'UOPS_RETIRED.SLOTS 4 0x2c2 0'

	write e.json "[{'EventName': 'UOPS_RETIRED.MS', 'EventCode': '7'}]"
	check_eq "$(code_of e.json UOPS_RETIRED.MS 2>&1)" '4 0x7 0'
	check cgperf stat --metric-file e.json -e UOPS_RETIRED:MS:u --help >help 2>said
	check_silent cat said
}

test_list_leaves_out_the_top_down_register() {
	make_machine GenuineIntel-6-6A-6
	check cgperf list --raw-dump pmu >names
	check grep -qx cpu/slots/ names
	check_not grep topdown names
}
