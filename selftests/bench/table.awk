# SPDX-License-Identifier: GPL-2.0
#
# The results as text. Exits with 1 if a measurement failed or a target was missed.

function amount(x, quantity) {
	if (quantity == "slowdown" || quantity == "misreported")
		return sprintf("%.2f%%", x / 100)
	if (quantity == "lost" || quantity == "reported")
		return grouped(x)
	if (quantity ~ /^(switch|added|hidden|kernel-read|cpu-memory)$|interrupts|lines|size/)
		return grouped(x)
	return sprintf("%.1f", x / 1e6)
}

function cell(machine, name, tool, quantity,    key, text) {
	key = machine SUBSEP name SUBSEP tool SUBSEP quantity
	if (!(key in median))
		return ((machine, name, tool) in gap) && gap[machine, name, tool] == "failed" ? \
			"FAILED" : "-"
	text = amount(median[key], quantity)
	if (unit[machine] == "nanoseconds" && nr_samples[key] > 1)
		text = text " (" amount(most[key] - least[key], quantity) ")"
	return text
}

function heading(title, first,    t) {
	printf "\n%-36s", title
	for (t = first; t <= nr_tools; t++)
		printf " %" width "s", tool_title[tools[t]]
	printf "\n"
}

# With no tool, the figure is the whole of what the tools add to.
function row(title, machine, name, quantity, first,    t, whole) {
	whole = quantity == "added" ? "switch" : "all-" quantity
	if (!((machine, name, "none", whole) in median))
		whole = quantity
	printf "%-36s", title
	for (t = first; t <= nr_tools; t++)
		printf " %" width "s", cell(machine, name, tools[t], t == 1 ? whole : quantity)
	printf "\n"
}

function switch_table(machine,    c, rows) {
	for (c = 1; c <= nr_cases; c++) {
		if (!((machine, cases[c], "none", "switch") in median))
			continue
		if (!rows++)
			heading("A switch, and what each tool adds", 1)
		row(case_title[cases[c]], machine, cases[c], "added", 1)
		if (cases[c] == "no-fit-seen")
			row("  hidden from it, of 10,000", machine, cases[c], "hidden", 1)
		if (cases[c] == "many-runs" || cases[c] == "full-table")
			row("  longest with interrupts off", machine, cases[c], "interrupts-off", 1)
		if (cases[c] == "deployed")
			row("  timer interrupts a second", machine, cases[c], "timer-interrupts", 1)
	}
}

function accesses(machine, name, tool,    key) {
	key = machine SUBSEP name SUBSEP tool SUBSEP
	if (!((key "rdpmc") in median))
		return "-"
	return median[key "rdpmc"] "/" median[key "rdmsr"] "/" median[key "wrmsr"]
}

function register_table(machine,    c, t, rows) {
	for (c = 1; c <= nr_cases; c++) {
		if (!((machine, cases[c], "none", "all-rdpmc") in median))
			continue
		if (!rows++)
			heading("RDPMC/RDMSR/WRMSR added", 2)
		printf "%-36s", case_title[cases[c]]
		for (t = 2; t <= nr_tools; t++)
			printf " %" width "s", accesses(machine, cases[c], tools[t])
		printf "\n"
	}
}

function scale_table(machine, name,    millions) {
	millions = unit[machine] == "nanoseconds" ? "CPU ms" : "millions"
	heading(case_title[name], 2)
	row("start to exit, " millions, machine, name, "run", 2)
	row("an interval, one ran, " millions, machine, name, "interval", 2)
	row("an interval, all ran, " millions, machine, name, "busy-interval", 2)
	row("a read of the module, one ran", machine, name, "kernel-read", 2)
	row("kernel memory, MB", machine, name, "kernel-memory", 2)
	row("tool memory, MB", machine, name, "tool-memory", 2)
}

function paced_table(machine) {
	heading(case_title["paced"], 2)
	row("stat: added to a switch", machine, "paced", "lost", 2)
	row("  slowdown", machine, "paced", "slowdown", 2)
	row("serve: added to a switch", machine, "paced-serve", "lost", 2)
	row("  slowdown", machine, "paced-serve", "slowdown", 2)
	row("  what it reports for a switch", machine, "paced-serve", "reported", 2)
	row("  the error of that", machine, "paced-serve", "misreported", 2)
}

function lines_table(machine, name) {
	heading("Lines: " case_title[name], 1)
	row("in a round of two switches", machine, name, "lines", 1)
	row("  of code", machine, name, "code-lines", 1)
	row("  of data", machine, name, "data-lines", 1)
	row("  written, and used by another CPU", machine, name, "shared-lines", 1)
}

function workload_table(machine,    c, rows) {
	for (c = 1; c <= nr_cases; c++) {
		if (!((machine, cases[c], "none", "all-work") in median))
			continue
		if (!rows++)
			heading("Whole workloads, millions", 1)
		row(case_title[cases[c]], machine, cases[c], "work", 1)
	}
}

function print_machine(machine,    c) {
	width = unit[machine] == "nanoseconds" ? 16 : 13
	printf "%s, in %s (%s)\n", machine, unit[machine], description[machine]
	if (unit[machine] == "nanoseconds")
		print "Each figure is the median, then the spread from least to most."
	switch_table(machine)
	register_table(machine)
	for (c = 1; c <= nr_cases; c++)
		if (((machine, cases[c]) in measured) && cases[c] ~ /^lines/)
			lines_table(machine, cases[c])
	workload_table(machine)
	if ((machine, "history") in measured) {
		heading(case_title["history"], 2)
		row("for ten seconds, millions", machine, "history", "history-cost", 2)
		row("for ten seconds, bytes", machine, "history", "history-size", 2)
	}
	if (((machine, "paced") in measured) || ((machine, "paced-serve") in measured))
		paced_table(machine)
	for (c = 1; c <= nr_cases; c++)
		if (((machine, cases[c]) in measured) && cases[c] ~ /^scale/)
			scale_table(machine, cases[c])
	if ((machine, "profile") in measured) {
		heading(case_title["profile"], 2)
		row("record and report, millions", machine, "profile", "profile-cost", 2)
		row("the file, bytes", machine, "profile", "profile-size", 2)
	}
	if ((machine, "cpus-16") in measured) {
		heading(case_title["cpus-16"], 2)
		row("kernel memory for each, bytes", machine, "cpus-16", "cpu-memory", 2)
		row("interrupts to move a sleeping task", machine, "cpus-16", "move-interrupts", 2)
	}
	printf "\n"
}

function print_target(n,    part, limit) {
	split(target_key[n], part, SUBSEP)
	limit = target_rule[n]
	if (n in target_limit)
		limit = grouped(int(target_limit[n])) (limit == "" ? "" : " = " limit)
	printf "%-9s %-9s %-12s %-11s %-15s %11s, at most %s\n",
	       target_verdict[n] == "missed" ? "MISSED" : target_verdict[n],
	       part[1], part[2], part[3], part[4], grouped(median[target_key[n]]), limit
}

END {
	for (m = 1; m <= nr_machines; m++)
		print_machine(machines[m])
	for (n = 1; n <= nr_gaps; n++) {
		split(gaps[n], list, SUBSEP)
		printf "%-9s %-9s %-12s %-11s %s\n", gap[gaps[n]] == "failed" ? "FAILED" : "skipped",
		       list[1], list[2], list[3], gap_reason[gaps[n]]
	}
	for (n = 1; n <= nr_targets; n++)
		print_target(n)
	printf "%d targets missed, %d measurements failed\n", nr_missed, nr_failed
	exit nr_missed || nr_failed || !nr_machines
}
