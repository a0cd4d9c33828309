# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Made-up machines for host tests. cgperf and perf both see them, through SYSFS_PATH.

# put FILE TEXT: in the made-up sysfs.
put() {
	mkdir -p "$SYSFS_PATH/${1%/*}"
	echo "$2" >"$SYSFS_PATH/$1"
}

# add_pmu NAME TYPE [FILE=TEXT]...
add_pmu() {
	_pmu=bus/event_source/devices/$1
	put "$_pmu/type" "$2"
	shift 2
	for _file; do
		put "$_pmu/${_file%%=*}" "${_file#*=}"
	done
}

# new_machine [ID]: two CPUs, and no PMU of their own yet.
new_machine() {
	SYSFS_PATH=$(mktemp -d "$PWD/sysfs.XXXXXX")
	export SYSFS_PATH PERF_CPUID="${1-}"
	[ "$PERF_CPUID" ] || unset PERF_CPUID
	add_pmu software 1
	put devices/system/cpu/smt/active 1
	for _name in online present possible; do
		put devices/system/cpu/$_name 0-1
	done
	for _name in core die package; do
		put devices/system/cpu/cpu0/topology/${_name}_cpus_list 0-1
		put devices/system/cpu/cpu1/topology/${_name}_cpus_list 0-1
	done
}

# add_x86_pmu NAME TYPE [FILE=TEXT]...
add_x86_pmu() {
	add_pmu "$@" format/umask=config:8-15 format/edge=config:18 format/inv=config:23 \
		format/cmask=config:24-31
}

add_intel_pmu() {
	add_x86_pmu "$@" format/event=config:0-7 format/any=config:21 format/in_tx=config:32 \
		format/in_tx_cp=config:33 format/ldlat=config1:0-15 format/frontend=config1:0-23 \
		format/offcore_rsp=config1:0-63
}

# add_topdown NAME TYPE: the events that Sapphire Rapids has. Ice Lake has the first four.
add_topdown() {
	add_pmu "$@" events/slots=event=0,umask=4
	_umask=128
	for _name in retiring bad-spec fe-bound be-bound heavy-ops br-mispredict fetch-lat mem-bound; do
		add_pmu "$@" "events/topdown-$_name=event=0,umask=$_umask"
		_umask=$((_umask + 1))
	done
}

# make_machine ID: one kind of core, with the PMU that Linux gives that vendor.
make_machine() {
	new_machine "$1"
	case $1 in
	GenuineIntel*)
		add_intel_pmu cpu 4 events/cycles-t=event=0x3c,in_tx=1 \
			events/cycles-ct=event=0x3c,in_tx=1,in_tx_cp=1 \
			events/tx-start=event=0xc9,umask=1 events/el-start=event=0xc8,umask=1
		add_pmu msr 11 format/event=config:0-63 events/tsc=event=0 events/aperf=event=1 \
			events/smi=event=4
		case $1 in *-55-*) ;; *) add_topdown cpu 4 ;; esac
		;;
	AuthenticAMD*) add_x86_pmu cpu 4 format/event=config:0-7,32-35 ;;
	*) add_pmu armv8_pmuv3_0 8 cpus=0-1 format/event=config:0-15 ;;
	esac
}

make_alder_lake() {
	new_machine GenuineIntel-6-97-2
	add_intel_pmu cpu_core 4 cpus=0
	add_intel_pmu cpu_atom 10 cpus=1
	add_topdown cpu_core 4
}

# A Cortex-A55 and a Cortex-A76.
make_big_little() {
	new_machine
	add_pmu little 8 cpus=0 format/event=config:0-15
	add_pmu big 9 cpus=1 format/event=config:0-15
	put devices/system/cpu/cpu0/regs/identification/midr_el1 0x00000000412fd050
	put devices/system/cpu/cpu1/regs/identification/midr_el1 0x00000000414fd0b0
}

# codes ARGUMENT...: "NAME TYPE CONFIG CONFIG1" for each vendor event that "cgperf list" shows.
codes() {
	cgperf list --details --no-desc vendor "$@" >listed &&
		awk '/^  [^ ]/ { name = $1; next } { gsub(/[a-z12]+=/, ""); print name, $1, $2, $3 }' listed
}
