# SPDX-License-Identifier: GPL-2.0
# report --by and diff --by, on profiles with known contents.

# shellcheck source=selftests/lib/make-profile.sh
. "$TOP/selftests/lib/make-profile.sh"

shop() {
	make_newer cgperf.data calls <<-'EOF'
		shop/web|web|50|main|walk|walk|walk
		shop/web|web|30|main|walk|copy@/lib/libc.so.6
		shop/web/tls|tls|20|main|copy@/lib/libc.so.6|fault@[kernel]
	EOF
}

table() { cgperf report --cgroup shop --by "$@" | sed '1,/OWN/d' | xargs; }

test_own_and_total_shares() {
	shop
	cat >want <<-'EOF'
		[ shop ]  samples: 100, hits: 100

		     OWN    TOTAL  HITS  FUNCTION
		  50.00%   80.00%    50  walk app
		  30.00%   50.00%    30  copy libc.so.6
		  20.00%   20.00%    20  fault [kernel]
		   0.00%  100.00%     0  main app
	EOF
	cgperf report --cgroup shop --by function | sed 1,3d >got
	check diff want got
	check_eq "$(table object)" \
		'50.00% 100.00% 50 /bin/app 30.00% 50.00% 30 /lib/libc.so.6 20.00% 20.00% 20 [kernel]'
	check_eq "$(table process)" '80.00% 80.00% 80 web 20.00% 20.00% 20 tls'
	check_eq "$(table function --top 1)" '50.00% 80.00% 50 walk app (not shown: 3)'
	check_eq "$(table process --percent-limit 21)" '80.00% 80.00% 80 web (not shown: 1)'
	check_eq "$(cgperf report --by function --json | jq -c '.cgroups[-1].functions[0]')" \
		'{"object":"[kernel]","symbol":"fault","own":20,"total":20,"own_percent":100,"total_percent":100}'
}

test_ancestors_do_not_repeat_their_descendants() {
	shop
	cgperf report >text
	check_eq "$(grep -c 'fault \[kernel\]' text)" 1
	check_eq "$(grep -c '^\[' text)" 4
	check_eq "$(sed -n '/^\[ shop.web \]/,/^\[/p' text | grep -o '[0-9.]*%.*' | xargs)" \
		'50.00% 50 walk app 30.00% 30 copy libc.so.6 20.00% 20 (in the cgroups below)'
	check_eq "$(cgperf report --by function | grep -c OWN)" 2
}

# costs FILE F G H [EVENT PICOSECONDS]: by default, a hit is a millisecond.
costs() {
	printf '%s\n' "a|app|$2|main|f" "a|app|$3|main|g" "a|app|$4|main|h" |
		make_newer "$1" calls "${5:-cpu-clock}" "${6:-1000000000}"
}

test_a_costlier_function_heads_the_list() {
	costs old 6000 3000 1000
	costs new 6050 3600 1010
	cat >want <<-'EOF'
		# 2 of 3 functions changed by more than sampling noise; ~ marks a change within it

		   OLD%    NEW%   CHANGE        OLD-MS       NEW-MS       CHANGE   FUNCTION
		  30.00   33.77    +3.77        3000.0       3600.0       +600.0   g app
		  60.00   56.75    -3.25        6000.0       6050.0        +50.0~  f app
		  10.00    9.47    -0.53~       1000.0       1010.0        +10.0~  h app
	EOF
	cgperf diff --by function old new | sed 1,4d >got
	check diff want got
	check_match "$(cgperf diff --by function new old | sed -n 8p)" ' -600.0   g app$'
}

test_other_rates_and_events() {
	costs old 6000 3000 1000
	costs faster 60000 30000 10000 cpu-clock 100000000
	check_contains "$(cgperf diff --by function old faster)" '# 0 of 3 '
	costs faults 60 30 10 page-faults 0
	check_match "$(cgperf diff --by function faults faults | xargs)" 'OLD-EVENTS .* 60000 60000 \+0~ f app'
	echo 'a|5000|f' | make_profile first cpu-clock
	check_match "$(cgperf diff --by function first first)" ' 5.0 +5.0 +\+0.0~  f app'
}

# Each recording draws 5,000 samples from the same 300 functions.
test_chance_is_seldom_taken_for_change() {
	for seed in $(seq 11); do
		awk -v seed="$seed" 'BEGIN {
			srand(seed)
			for (i = 0; i < 5000; i++)
				hits[int(300 * rand() ^ 3)]++
			for (f in hits)
				print "a|app|" hits[f] "|f" f
		}' | make_newer "$seed" calls cpu-clock 1000000000
		[ "$seed" = 1 ] || cgperf diff --by function $((seed - 1)) "$seed" >>all
	done
	check_ge "$(grep -c '^# 0 of [23][0-9][0-9] ' all)" 9
}

# box FUNCTION: its title's figures, width and color.
box() { sed -n "s/.*<title>$1 app (\([^)]*\)).* width=\"\([0-9.]*\)\" height=\"16\" fill=\"#\([0-9a-f]*\)\".*/\1 \2 \3/p" graph.svg; }

test_differential_flame_graph() {
	printf '%s\n' 'a|50|main|went' 'a|25|main|grew' 'a|25|main|same' | make_profile old
	printf '%s\n' 'a|300|main|grew' 'a|100|main|same' | make_profile 'new<'
	check_silent cgperf diff --svg graph.svg old 'new<'
	check python3 -c 'from xml.dom.minidom import parse; parse("graph.svg")'
	check_eq "$(box main)" '100.00% to 100.00%, +0.00 1180.00 e8e8e8'
	check_eq "$(box grew)" '25.00% to 75.00%, +50.00 590.00 e85858'
	check_eq "$(box went)" '50.00% to 0.00%, -50.00 295.00 5858e8'
}

test_usage() {
	shop
	echo 'a|app|1|f|g' | make_newer jumps branches
	check_error 'needs call stacks' cgperf report -i jumps --by function
	check_error 'needs call stacks' cgperf report -i jumps --pprof out
	check_error 'needs call stacks' cgperf diff --by function jumps jumps
	while IFS='|' read -r words why; do
		# shellcheck disable=SC2086 # they are several
		check_status 129 cgperf $words 2>err
		check_contains "$(cat err)" "$why"
	done <<-'EOF'
		report --by symbol|function, object or process
		report --by function --folded|no other format
		report --pprof cgperf.data|would overwrite
		diff --by object a b|takes function
		diff --svg a --top 1 b c|takes none of
		diff --svg cgperf.data jumps cgperf.data|would overwrite
		record --call-graph lbr|fp, dwarf or dwarf,SIZE
		record --call-graph dwarf,65529|from 1 to 65528
		record -g -b|not both
		record --switch-output 10|in whole s, m, h or d
		record --switch-output 10M|in whole s, m, h or d
		record --switch-output 0s|from 1s
		record --switch-max-files 3|needs --switch-output
	EOF
}
