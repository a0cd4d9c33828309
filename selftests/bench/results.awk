# SPDX-License-Identifier: GPL-2.0
#
# Reads what measure printed, and judges it by the targets. table.awk, json.awk
# and chart.awk are each run after it. A figure's key is machine, case, tool and
# quantity. "added" is "switch" less that of no tool; "rdpmc" is "all-rdpmc" less that
# of no tool, and likewise for any other quantity.

BEGIN {
	nr_tools = split("none perf perf-bpf cgperf cgperf-tree", tools, " ")
	split("no tool,perf,perf BPF,cgperf,cgperf --tree", list, ",")
	for (i = 1; i <= nr_tools; i++)
		tool_title[tools[i]] = list[i]
	nr_quantities = split("switch added rdpmc rdmsr wrmsr hidden interrupts-off run interval " \
			      "busy-interval kernel-read kernel-memory tool-memory cpu-memory " \
			      "move-interrupts profile-cost profile-size lost slowdown reported " \
			      "misreported lines code-lines data-lines shared-lines " \
			      "timer-interrupts work history-cost history-size", quantities, " ")
	added_by_tool["switch"] = "added"
	for (i = 1; i <= nr_quantities; i++)
		added_by_tool["all-" quantities[i]] = quantities[i]
	while ((getline line < (here "/cases")) > 0)
		if (line !~ /^#/ && split(line, list, /\t+/) == 2)
			case_title[cases[++nr_cases] = list[1]] = list[2]
}

# The line from its field @first on.
function rest(first,    text) {
	for (text = $first; ++first <= NF; )
		text = text " " $first
	return text
}

$1 == "machine" && !($2 in unit) {
	machines[++nr_machines] = $2
	unit[$2] = $3
	description[$2] = rest(4)
}

# Samples are kept in order.
$1 == "sample" {
	key = $2 SUBSEP $3 SUBSEP $4 SUBSEP $5
	for (i = ++nr_samples[key]; i > 1 && samples[key, i - 1] > $6 + 0; i--)
		samples[key, i] = samples[key, i - 1]
	samples[key, i] = $6 + 0
	measured[$2, $3] = 1
}

$1 == "skipped" || $1 == "failed" {
	gaps[++nr_gaps] = $2 SUBSEP $3 SUBSEP $4
	gap[gaps[nr_gaps]] = $1
	gap_reason[gaps[nr_gaps]] = rest(5)
	nr_failed += $1 == "failed"
}

function round(x) {
	return x < 0 ? 0 - int(0.5 - x) : int(x + 0.5)
}

function set_figure(key, from, base,    n) {
	n = nr_samples[key] = nr_samples[from]
	median[key] = round(middle(from) - base)
	least[key] = round(samples[from, 1] - base)
	most[key] = round(samples[from, n] - base)
}

function middle(key,    n) {
	n = nr_samples[key]
	return (samples[key, int((n + 1) / 2)] + samples[key, int(n / 2) + 1]) / 2
}

function summarize(    key, keys, part, base) {
	for (key in nr_samples)
		keys[key] = 1
	for (key in keys) {
		set_figure(key, key, 0)
		split(key, part, SUBSEP)
		base = part[1] SUBSEP part[2] SUBSEP "none" SUBSEP part[4]
		if ((part[4] in added_by_tool) && key != base && (base in keys))
			set_figure(part[1] SUBSEP part[2] SUBSEP part[3] SUBSEP added_by_tool[part[4]],
				   key, middle(base))
	}
}

# @field is a line of the targets. One whose yardstick was not measured is "unchecked".
function judge(field, tool,    key, of, ratio, limit, plus, n) {
	key = field[1] SUBSEP field[2] SUBSEP tool SUBSEP field[3]
	if (unit[field[1]] == "nanoseconds" || !(key in median))
		return
	limit = split(field[4], ratio, "/") == 2 ? ratio[1] / ratio[2] : ratio[1] + 0
	plus = field[4] ~ /^\+/
	n = ++nr_targets
	target_key[n] = key
	target_rule[n] = field[5] == "" ? "" : plus ? field[5] " + " limit : field[4] " x " field[5]
	if (field[5] in tool_title)
		of = field[1] SUBSEP field[2] SUBSEP field[5] SUBSEP field[3]
	else if (field[5] != "")
		of = field[1] SUBSEP field[5] SUBSEP tool SUBSEP field[3]
	if (of != "" && !(of in median)) {
		target_verdict[n] = "unchecked"
		return
	}
	target_limit[n] = of == "" ? limit : plus ? median[of] + limit : limit * median[of]
	target_verdict[n] = median[key] <= target_limit[n] ? "met" : "missed"
	nr_missed += target_verdict[n] == "missed"
}

function unit_of(machine, quantity) {
	if (quantity ~ /-interrupts$/)
		return "interrupts"
	if (quantity ~ /lines$/)
		return "cache lines"
	if (quantity == "slowdown" || quantity == "misreported")
		return "parts in 10,000"
	if (quantity == "hidden")
		return "instructions in 10,000"
	return quantity ~ /memory|size/ ? "bytes" : quantity ~ /^(rd|wr)/ ? "accesses" : unit[machine]
}

# 1234567 as 1,234,567.
function grouped(x,    text, digits) {
	digits = sprintf("%.0f", x < 0 ? -x : x)
	for (; length(digits) > 3; digits = substr(digits, 1, length(digits) - 3))
		text = "," substr(digits, length(digits) - 2) text
	return (x < 0 ? "-" : "") digits text
}

END {
	summarize()
	while ((getline line < (here "/targets")) > 0) {
		tree_only = sub(/# --tree$/, "", line)
		if (line ~ /^#/ || split(line, list, " ") < 4)
			continue
		for (m = split(list[1], named, ","); m; m--) {
			list[1] = named[m]
			if (!tree_only)
				judge(list, "cgperf")
			judge(list, "cgperf-tree")
		}
	}
}
