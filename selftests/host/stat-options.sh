# SPDX-License-Identifier: GPL-2.0
# A command line that stat cannot use gets one line and perf's status, without the module.

# refused STATUS TEXT OPTION...
refused() {
	wanted=$1 text=$2
	shift 2
	check_status "$wanted" cgperf stat "$@" >out 2>err
	check_contains "$(cat err)" "$text" "stat $*"
	check_eq "$(wc -l <err) $(wc -c <out)" "1 0" "lines of error, and bytes of output"
}

test_bad_values() {
	refused 129 "did you mean 'cycles'" -e cylces
	refused 129 "nosuch" -M nosuch
	refused 129 "missing.json" --metric-file missing.json
	refused 129 "-I takes a whole number from 1" -I 0
	refused 129 "-I takes a whole number" -I 1s
	refused 129 "--timeout takes a whole number from 10" --timeout 5
	for percent in 0 100.1 -1 1% nan 1e1 0.5.1 . ''; do
		refused 129 "--max-overhead takes a percentage" --max-overhead "$percent"
	done
	refused 129 "-C takes a list" -C 3-1
	refused 129 "--depth takes" --tree / --depth -1
	refused 129 "-x takes a separator" -x ''
	refused 129 "cannot sort by 'size'" -e cs --sort size
	refused 129 "'--tree' needs a value" --tree
	refused 129 "'--self=1' takes no value" --self=1
	refused 129 "unknown or ambiguous option '--nosuch'" --nosuch
	refused 129 "unknown or ambiguous option '-Z'" -aZ
}

test_positions() {
	refused 129 "-G must follow its events" -G x -e cs
	refused 129 "more cgroups than events" -e cs -G x,y
	refused 129 "second -G is ambiguous" -e cs,faults -G x -e cycles -G y
}

test_conflicts() {
	refused 234 "add -a or -C" -e cs -G x true
	refused 234 "only one of -G, --for-each-cgroup and --tree" --tree x --for-each-cgroup y
	refused 234 "only one of -A" -A --per-thread
	refused 234 "-x or -j" -x, -j
	refused 234 "--self needs --tree" --self
	refused 234 "--depth needs --tree" --depth 1
	refused 234 "--interval-count needs -I" --interval-count 2
	refused 234 "-I or --timeout" -I 10 --timeout 100
	refused 234 "-I or -r" -a -I 10 -r 2 true
	refused 234 "-r needs a command" -r 2
	refused 234 "-o or --log-fd" -o file --log-fd 1
}

# These are the numbers that the tool's own descriptors would take.
test_a_closed_descriptor_is_refused_before_any_is_opened() {
	refused 255 "--log-fd 3 is not open" -a --log-fd 3 true 3>&-
	refused 255 "--log-fd 4 is not open" --tree / --log-fd 4 true 3>&- 4>&-
}

test_perfs_other_options_are_refused_by_name() {
	for option in -p -t -D -v -n -T -S -i -b --pid --delay --topdown --per-cache --pre --all-user; do
		refused 129 "option $option is not supported" "$option" 1
	done
	refused 129 "perf's option --pid is not supported; see 'man cgperf-stat'" -a --pid=1
	refused 129 "perf's option -v is not supported" -av
}

test_the_help_has_sections() {
	cgperf stat -e cs --help >help
	check_eq "$(grep -B 1 -A 1 -x Where: help)" "
Where:
  -a, --all-cpus              on every CPU"
}

# Other commands take options after their operands, too.
test_other_commands_name_a_bad_option_in_the_same_words() {
	check_error "unknown or ambiguous option '--nosuch'; see 'cgperf diff --help'" \
		cgperf diff a b --nosuch
	check_error "unknown or ambiguous option '-v'" cgperf diff a -v b
	check_error "'--top' needs a value" cgperf diff a b --top
	check_error "'--help=1' takes no value" cgperf diff a --help=1 b
}
