# SPDX-License-Identifier: GPL-2.0
# cgperf why: the other causes, two at once, containers, and cgroups that nothing holds back.
# needs: icount each-arch not=debug slow timeout=900

# shellcheck source=selftests/lib/why.sh
. /selftests/lib/why.sh
# shellcheck source=selftests/lib/names.sh
. /selftests/lib/names.sh

test_its_own_threads() {
	load a threads 3 [ spin forever ]
	ask p/a sleep 0.3
	check_verdict p/a self p/a
	check_size p/a self-ns "$(schedstat p/a 2)"
	check_sentence ' for 6[0-9]% of its time, behind its own tasks; '
}

test_io() {
	load_reader a
	ask p/a sleep 3
	check_verdict p/a io absent
	check_size p/a io-ns "$(pressure p/a io)"
	check_sentence '^p/a was stalled on I/O for [0-9]+% of its time; '
}

test_a_limit_and_a_neighbour() {
	load a spin forever
	load hog spin forever
	limit p/a
	waited=$(schedstat p/a 2)
	ask p/a sleep 0.8
	check_verdict p/a throttled p/a
	check_eq "$(field answer p/a second-cause)/$(field answer p/a second-culprit)" neighbour/p/hog
	check_size p/a throttled-ns "$(throttled_ns p/a)"
	check_size p/a neighbour-ns $(($(schedstat p/a 2) - waited - $(throttled_ns p/a)))
	check_sentence '^The causes are mixed: p/a was throttled .* its own cpu.max, and waited .* p/hog; '
}

test_io_and_memory_in_the_children_of_one() {
	load_reader a/reader
	load_hoarder a/hoarder a/hoarder
	ask p/a sleep 3
	check_match "$(field answer p/a cause) $(field answer p/a second-cause)" '^(io memory|memory io)$'
	check_size p/a io-ns "$(pressure p/a io)"
	check_size p/a memory-ns "$(pressure p/a memory)"
	check_sentence 'the memory.high of p/a/hoarder'
	check_eq "$(field all p/a/reader cause) $(field all p/a/hoarder cause)" 'io memory'
	check_not grep '{"cgroup" : "p/a",' all
}

test_in_the_children_of_containers() {
	list_containers web batch
	web=p/$(scope_of web) batch=p/$(scope_of batch)
	load "${web#p/}/container" spin forever
	load "${batch#p/}/container/job" spin forever
	waited=$(schedstat "$web/container" 2)
	ask web sleep 0.3
	check_verdict "$web" neighbour "$batch"
	check_size "$web" neighbour-ns $(($(schedstat "$web/container" 2) - waited))
	check_eq "$(field answer "$web" container) $(field answer "$web" culprit-container)" 'web batch'
	check_sentence '^web waited .* behind batch; '

	echo 1 >"$CG/$batch/cgroup.kill"
	echo '2000 50000' >"$CG/$web/container/cpu.max"
	ask web sleep 1
	check_verdict "$web" throttled "$web/container"
	check_size "$web" throttled-ns "$(throttled_ns "$web/container")"
}

test_many_small_neighbours() {
	load a spin forever
	for job in $(seq 12); do
		load "jobs/$job" repeat forever [ spin 1 sleep 5 ]
	done
	ask p/a sleep 0.4
	check_verdict p/a neighbour p/jobs
	check_sentence 'behind the cgroups in p/jobs; '
}

# alone NAME WORK...: nothing else runs on the machine.
alone() {
	cg_make "$1"
	work join "$@" &
	wait_for cg_populated "$1"
	cgperf why -j "$1" --for 0.2 >answer
	check_eq "$(field answer "$1" cause)/$(field answer "$1" culprit)" none/absent "$(cat answer)"
	echo 1 >"$CG/$1/cgroup.kill"
	wait
}

test_twenty_quiet_or_merely_busy_workloads() {
	alone asleep sleep forever
	alone spinner spin forever
	alone faults faults forever
	alone kernel alternate 10 forever
	alone threads short-threads forever [ spin 2 ]
	alone forks repeat forever [ fork [ spin 3 ] wait ]
	alone sleepers threads 20 [ repeat forever [ sleep 50 ] ]
	alone pair threads 2 [ repeat forever [ loop 100000 sleep 7 ] ]
	for ran in 1 5 20; do
		for slept in 1 10 30 100; do
			alone "$ran-$slept" repeat forever [ spin $ran sleep $slept ]
		done
	done
}

test_twenty_quiet_workloads_together() {
	for number in $(seq 20); do
		load "$number" sleep $((3 * number)) repeat forever [ loop 300000 sleep $((90 + number)) ]
	done
	ask p/1 sleep 3
	check_eq "$(grep -c '^{"cgroup" : "p/[0-9]*", "cause" : "none"' all)" 20 "$(cat all)"
	check_sentence '^Nothing held p/1 back'
	check_match "$(cat text)" '^  cgperf record .*p/1 '
}

test_an_empty_cgroup_for_five_seconds() {
	cg_make empty
	cgperf why empty >text
	check_sentence '^Nothing held empty back: it did not run'
	check_match "$(cat text)" '^# in 5\.0[0-9] s$'
	check_not grep 'pressure files' text
}

test_pressure_files_that_are_off() {
	load_hoarder a a
	echo 0 >"$CG/p/a/cgroup.pressure"
	ask p/a sleep 1
	check_eq "$(field answer p/a memory-ns)/$(field answer p/a io-ns)" absent/absent
	check_sentence 'its stalls are not known'
	check_match "$(cat text)" '\? +stalled on memory: its pressure files are off'
}

test_a_name_that_is_not_text() {
	name=$(printf 'a\033"b')
	load_hoarder "$name" "$name"
	ask "p/$name" sleep 2
	check_contains "$(cat answer)" '{"cgroup" : "p/a\\x1b\"b", "cause" : "memory"'
	check_not grep "$(printf '\033')" text
}

test_the_command_gives_the_status_and_may_make_its_cgroup() {
	check_status 3 cgperf why -j -- sh -c 'work mkdir job join job threads 2 [ spin 100 ] join / rmdir job
		exit 3' >all
	check_eq "$(field all job cause)" self
	check_error "no cgroup 'job'" cgperf why job
}

test_top_shows_the_stalls() {
	load_reader reader
	load_hoarder hoarder hoarder
	echo 0 >"$CG/p/cgroup.freeze"
	# Some kernels stall the hoarder for only two seconds.
	sleep 0.3
	io=$(pressure p/reader io) memory=$(pressure p/hoarder memory) began=$(work clock)
	cgperf top --tree p --flat -I 1400 --interval-count 1 >screen
	elapsed=$(($(work clock) - began))
	awk 'NR == 2 { for (i = 1; i <= NF; i++) at[$i] = i }
		NR > 2 { print $NF, $at["IO%"], $at["MEM%"] }' screen >stalls
	check_near "$(awk '$1 == "p/reader" { print $2 }' stalls)" \
		"$(percent_of $(($(pressure p/reader io) - io)) $((elapsed * 1000000)))" 10
	check_near "$(awk '$1 == "p/hoarder" { print $3 }' stalls)" \
		"$(percent_of $(($(pressure p/hoarder memory) - memory)) $((elapsed * 1000000)))" 10
	check_eq "$(awk '$1 == "p/reader" { print $3 }' stalls)" 0.0
	check_eq "$(awk '$1 == "p/hoarder" { print $2 }' stalls)" 0.0
}
