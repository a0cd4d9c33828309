# SPDX-License-Identifier: GPL-2.0
# cgperf record gives each sample to its cgroup, and accounts for what it missed.
# needs: icount package=util-linux:unshare package=util-linux:setpriv not=debug timeout=400

# shellcheck source=selftests/lib/profile.sh
. /selftests/lib/profile.sh

pid() { cat rec.pid; }
faults() { cgperf record -e page-faults:u -c 1 "$@"; }

# start_faults OPTION...: "start" needs a program, so that rec.pid is the recorder's.
start_faults() { start rec cgperf record -e page-faults:u -c 1 "$@"; }

test_jobs_that_arrive_later() {
	start rec record
	run_jobs
	stop rec
	check_jobs
	check_eq "$(hits jobs)" $(($(hits jobs/a) + $(hits jobs/b)))
	check_match "$(folded jobs/a)" ';main;f [0-9]+$'
}

test_each_event_is_one_sample() {
	cg_make a
	faults -- work join a faults 1000
	check_range "$(hits a)" 1000 1005
	cgperf record -e page-faults:u -c 10 -- work join a faults 1000
	check_range "$(hits a)" 99 101
}

# Few samples fall in fast_faults, but each stands for many faults.
test_samples_weigh_what_their_period_does() {
	cg_make a
	start rec cgperf record -e page-faults:u -F 2000
	cg_run a hot slow-faults 2000 fast-faults 18000
	stop rec
	check_near "$(hits a)" 20000 5
	# It has 90% of the faults. The kernel takes some samples to adapt the period.
	check_range "$(percent a 'fast_faults hot')" 75 95
	check_le "$(samples a)" 3000
}

test_cgroups_that_are_gone_before_they_are_read() {
	cg_make p
	start_faults -m 512
	kill -STOP "$(pid)"
	work churn p/c 50 20
	kill -CONT "$(pid)"
	stop rec
	check_eq "$(cgperf report | grep -cE '^\[ p/c[0-9]+ \]  samples: 2[0-9],')" 50
	check_eq "$(header unnamed)" 0
}

test_a_path_that_is_used_again_stays_one_cgroup() {
	faults -- work repeat 3 [ mkdir a join a faults 100 join / rmdir a ]
	check_range "$(hits a)" 300 310
	check_eq "$(cgperf report | grep -c '^\[ a \]')" 1
}

test_names_outlast_the_forgetting_of_removed_cgroups() {
	cg_make old
	faults -- work repeat 3 [ mkdirs c 1100 rmdirs c 1100 sleep 1100 ] join old faults 100
	check_range "$(hits old)" 100 105
}

test_one_event_for_each_cpu() {
	work mkdirs c 200
	start_faults
	check_eq "$(find "/proc/$(pid)/fd" -type l -exec readlink {} \; | grep -c perf_event)" 1
	stop rec
}

test_tree() {
	cg_make p/a p-other
	faults --tree /p/ -- work join p/a faults 100 join p-other faults 500
	check_range "$(header samples)" 100 105
	check_error "covers only the tree 'p'" cgperf report --cgroup p-other
	check_error "no cgroup 'nowhere'" faults --tree nowhere -- true
}

test_cgroup_namespace() {
	cg_make box/old outside
	start outside work_outside
	# shellcheck disable=SC2016 # for the inner shell
	cg_run box /usr/local/bin/unshare --cgroup --mount sh -ec '
		umount $0; mount -t cgroup2 none $0
		cgperf record -e page-faults:u -c 1 -- sh -c "
			work join old faults 100 mkdir new join new faults 200
			echo >outside.stop; until [ -e done ]; do sleep 1; done"' "$CG"
	check_range "$(hits old)" 100 105
	check_range "$(hits new)" 200 205
	check_ge "$(header unnamed)" 700
}

work_outside() {
	shift
	"$@"
	work join outside faults 700
	: >'done'
}

test_odd_names() {
	name=$(printf '<a> "b"\t\033[1m\377')
	cg_make "$name"
	faults -- work join "$name" faults 100
	check_range "$(hits "$name")" 100 105
	check_contains "$(cgperf report)" '[ <a> "b"\x09\x1b[1m\xff ]'
}

heap_kb() { awk '/^RssAnon/ { print $2 }' "/proc/$(pid)/status"; }

test_size_follows_the_stacks_and_not_the_time() {
	cg_make a
	faults --tree a -o short -- work join a faults 500
	start_faults --tree a
	work join a repeat 10 [ faults 500 sleep 50 ]
	early=$(heap_kb)
	work join a repeat 50 [ faults 500 sleep 50 ]
	check_le "$(heap_kb)" $((early + 100)) 'kB of memory'
	stop rec
	check_range "$(hits a)" 30000 30010
	check_le "$(wc -c <cgperf.data)" $(($(wc -c <short) + 50)) bytes
}

test_lost_samples_are_stated() {
	cg_make a
	start_faults -m 1
	kill -STOP "$(pid)"
	work join a faults 5000
	kill -CONT "$(pid)"
	stop rec
	check_range $(($(header samples) + $(header lost))) 5000 6200
	check_ge "$(header lost)" 4900
	check_contains "$(cat rec.err)" "$(header lost) records found a buffer full"
	check_contains "$(cgperf report)" "; $(header lost) lost"
	check_contains "$(cgperf report --folded 2>&1)" "; $(header lost) lost"
}

test_throttling_is_stated() {
	limit=/proc/sys/kernel/perf_event_max_sample_rate old=$(cat $limit)
	echo 1000 >$limit
	cgperf record -e cpu-clock:u -F 5000 -o lowered -- true 2>lowered.err || :
	cgperf record -e cpu-clock:u -c 50000 -- hot f 50 2>err || :
	echo "$old" >$limit
	check_contains "$(cat lowered.err)" 'sampling at 1000 Hz, not 5000'
	check_contains "$(cgperf report -i lowered)" '(frequency 1000)'
	check_ge "$(header throttled)" 3
	check_contains "$(cat err)" 'the kernel throttled sampling'
}

test_signals_end_it_and_the_command() {
	cg_make a
	for signal in INT TERM HUP; do
		rm -f cgperf.data
		start_faults
		work join a faults 100
		check_not no_waiter
		kill -$signal "$(pid)"
		check wait "$(pid)"
		check_range "$(hits a)" 100 105
		wait_for no_waiter
	done
}

no_waiter() { ! grep -qs 'rec.\?$' /proc/[0-9]*/cmdline; }

test_status_is_the_commands() {
	check_status 7 faults -- sh -c 'exit 7'
	check_ge "$(header samples)" 1
	# shellcheck disable=SC2016 # for the inner shell
	check_status 141 faults -- sh -c 'kill -PIPE $$'
}

test_a_failed_run_leaves_the_old_profile() {
	mkdir disk
	mount -t tmpfs -o size=16k none disk
	faults -o disk/profile -- true
	cp disk/profile old
	cat /dev/zero >disk/filler || :
	faults -o disk/profile -- hot f 1 2>full.err || echo "status $?" >>full.err
	faults -o disk/profile -- nonesuch 2>missing.err || echo "status $?" >>missing.err
	files=$(echo disk/*)
	cp disk/profile new
	umount disk
	check_contains "$(xargs <full.err)" 'write disk/profile: No space left on device status 1'
	check_contains "$(xargs <missing.err)" 'run nonesuch: No such file or directory status 1'
	check cmp old new
	check_eq "$files" 'disk/filler disk/profile'
	check_error 'cannot write no/file' faults -o no/file -- touch ran
	check_not test -e ran
}

test_a_link_that_the_kernel_will_not_follow_is_refused() {
	setting=/proc/sys/fs/protected_symlinks old=$(cat $setting)
	echo precious >file
	mkdir -m 1777 public
	ln -s "$PWD/file" public/profile
	chown -h nobody public/profile
	echo 1 >$setting
	faults -o public/profile -- true 2>err || :
	echo "$old" >$setting
	check_contains "$(cat err)" 'cannot write public/profile: Permission denied'
	check_eq "$(cat file)" precious
}

test_only_recording_takes_privilege() {
	faults -- true
	chmod 777 . ..
	check_error CAP_PERFMON su nobody -c '/usr/bin/cgperf record -e cpu-clock -- true'
	check_contains "$(su nobody -c '/usr/bin/cgperf report')" 'samples of page-faults:u'
	check_contains "$(su nobody -c '/usr/bin/cgperf diff cgperf.data cgperf.data')" 'pair 1:'
}

test_cap_perfmon_alone() {
	setting=/proc/sys/kernel/perf_event_paranoid old=$(cat $setting)
	cg_make a
	faults -o first -- true
	chmod 777 . ..
	set -- cg_run a /usr/local/bin/setpriv --reuid 65534 --regid 65534 --clear-groups \
		--inh-caps +perfmon --ambient-caps +perfmon cgperf record -e cpu-clock:u -F 1000 \
		--call-graph dwarf,65528 -- hot f 100
	echo 3 >$setting
	"$@" 2>strict.err || :
	echo 2 >$setting
	"$@" || :
	echo "$old" >$setting
	check_ge "$(hits a ';main;f$')" 90
	grep -q Debian /proc/version || skip "only Debian's kernels have the level 3"
	check_match "$(cat strict.err)" 'perf_event_paranoid is 3.* CAP_SYS_ADMIN'
}

test_a_brief_container_has_its_names() {
	id=$(printf '%064d' 7) files=/var/lib/docker/containers
	mkdir -p /var/lib
	start_faults
	mkdir -p "$files/$id"
	echo '{"Name": "/billing", "Config": {"Image": "shop:1.2"}}' >"$files/$id/config.v2.json"
	scope=system.slice/docker-$id.scope
	work mkdir system.slice mkdir "$scope" join "$scope" faults 100 sleep 100
	rmdir "$CG/$scope"
	rm -r /var/lib/docker
	stop rec
	check_range "$(hits billing)" 100 105
	check_contains "$(cgperf report)" "  container: billing, image: shop:1.2, unit: docker-$id.scope"
}

test_host_start_processes_and_build_ids() {
	cg_make a
	hostname web-7
	before=$(date +%s)
	record --tree a -- sh -c "echo 0 >$CG/a/cgroup.procs; exec hot f 1"
	zcat cgperf.data | tr '\t' '|' >text
	check grep -x 'host|web-7' text
	check grep -x 'process|hot' text
	check grep -x 'object|/usr/hot/hot|0123456789abcdef' text
	check_range "$(sed -n 's/^start|\(.*\).........$/\1/p' text)" "$before" "$(date +%s)"
}

perf_event_on_v2() { ! grep -q perf_event /proc/self/cgroup; }

test_perf_event_controller_on_v1_is_refused() {
	mkdir v1
	mount -t cgroup -o perf_event none v1
	faults -- true 2>err || echo "status $?" >>err
	umount v1
	wait_for perf_event_on_v2
	check_match "$(xargs <err)" 'perf_event controller is on cgroup v1.* status 1$'
	check_not test -e cgperf.data
}
