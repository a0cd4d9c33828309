# SPDX-License-Identifier: GPL-2.0
# perf's own metrics on the emulated x86 CPUs, against a perf that has them built in.
# needs: slow timeout=3000

# shellcheck source=selftests/lib/perf-files.sh
. "$TOP/selftests/lib/perf-files.sh"

# in_guest MODEL FOLDER SCRIPT: with the map and that folder. The output goes to "out".
in_guest() {
	tar -cf files.tar -C "$(perf_files 6.12)/arch" x86/mapfile.csv "x86/$2"
	check "$TOP/selftests/run-vm" --pmu "$1" --kernel 6.12 --icount --timeout 3000 \
		--copy files.tar --copy "$(perf_with_tables)" -- \
		". /selftests/lib/perf-metrics.sh; $3" >out
}

check_values() {
	sed -n 's/^offered //p' out | sort >offered
	sed -n 's/^counted //p' out | sort -u | comm -12 - offered >counted
	check_ge $((100 * $(wc -l <counted) / $(wc -l <offered))) 95 'percent that have a value'
	note "$(wc -l <counted) of the $(wc -l <offered) metrics on offer have a value"
	comm -13 counted offered >blank
	[ ! -s blank ] || note "these have none: $(xargs <blank)"
}

# check_model MODEL FOLDER METRIC...
check_model() {
	model=$1 folder=$2
	shift 2
	in_guest "$model" "$folder" "compare $*; count_all"
	grep ^compared out >compared
	check_eq "$(wc -l <compared)" $#
	while read -r _ metric theirs ours; do
		check_near "$ours" "$theirs" 1 "$metric"
	done <compared
	note "$# metrics agree with perf's"
	check_values
}

# The emulated Skylake has the stepping of a Cascade Lake.
test_skylake() {
	check_model skylake cascadelakex tma_retiring tma_frontend_bound tma_bad_speculation \
		tma_backend_bound tma_info_thread_ipc tma_info_thread_uoppi tma_info_inst_mix_ipload \
		tma_info_bad_spec_ipmispredict tma_info_memory_l1mpki tma_info_memory_mlp \
		tma_info_frontend_dsb_coverage tma_info_inst_mix_ipcall tma_itlb_misses tma_lcp
}

# These are all of Zen 2's core metrics.
test_zen_2() {
	check_model amd amdzen2 branch_misprediction_ratio all_l2_cache_accesses all_l2_cache_hits \
		all_l2_cache_misses ic_fetch_miss_ratio l1_itlb_misses l2_cache_accesses_from_l2_hwpf \
		l2_cache_misses_from_l2_hwpf
}

test_zen_4() {
	check_model amd-v2 amdzen4 frontend_bound bad_speculation backend_bound smt_contention \
		retiring frontend_bound_latency bad_speculation_mispredicts backend_bound_memory \
		retiring_microcode branch_misprediction_ratio op_cache_fetch_miss_ratio \
		ic_fetch_miss_ratio all_l2_cache_accesses l1_itlb_misses
}

# For each instruction there are 8 slots, and event NN happens NN times. So 0xc2 slots retire,
# 0x9c are the front end's and 0xa4 the back end's, and both of perf's corrections are 0x0d.
test_ice_lake() {
	# shellcheck disable=SC2016 # for the guest
	in_guest icelake icelakex 'in_job cgperf --metric-file x86 -M TopdownL1
		for name in retiring frontend_bound backend_bound bad_speculation; do
			value_in_rows tma_$name
		done; count_all'
	read -r retiring frontend backend bad _ <<-EOF
	$(head -n 4 out | xargs)
	EOF
	check_near "$retiring" "$(awk 'BEGIN { print 100 * 194 / 514 }')" 1
	check_near "$frontend" "$(awk 'BEGIN { print 100 * (156 / 514 - 13 / 8) }')" 1
	check_near "$backend" "$(awk 'BEGIN { print 100 * (164 / 514 + 5 * 13 / 8) }')" 1
	check_eq "$bad" 0.000000
	check_values
}
