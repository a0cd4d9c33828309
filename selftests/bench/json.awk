# SPDX-License-Identifier: GPL-2.0
#
# The results as JSON. measure prints only printable ASCII.

function string(text,    quoted, i, c) {
	for (i = 1; i <= length(text); i++) {
		c = substr(text, i, 1)
		quoted = quoted (c == "\"" || c == "\\" ? "\\" : "") c
	}
	return "\"" quoted "\""
}

function begin_array(name) {
	printf "%s\n  \"%s\": [", nr_arrays++ ? "\n  ]," : "{", name
	nr_items = 0
}

function item(members) {
	printf "%s\n    {%s}", nr_items++ ? "," : "", members
}

function place(key,    part, n) {
	n = split(key, part, SUBSEP)
	return "\"machine\": " string(part[1]) ", \"case\": " string(part[2]) \
	       ", \"tool\": " string(part[3]) (n > 3 ? ", \"quantity\": " string(part[4]) : "")
}

function figures(machine, name,    t, q, key) {
	for (t = 1; t <= nr_tools; t++)
		for (q = 1; q <= nr_quantities; q++) {
			key = machine SUBSEP name SUBSEP tools[t] SUBSEP quantities[q]
			if (key in median)
				item(place(key) ", \"unit\": " \
				     string(unit_of(machine, quantities[q])) \
				     sprintf(", \"median\": %.0f, \"least\": %.0f, \"most\": %.0f",
					     median[key], least[key], most[key]) \
				     ", \"samples\": " nr_samples[key])
		}
}

END {
	begin_array("machines")
	for (m = 1; m <= nr_machines; m++)
		item("\"machine\": " string(machines[m]) \
		     ", \"description\": " string(description[machines[m]]))
	begin_array("figures")
	for (m = 1; m <= nr_machines; m++)
		for (c = 1; c <= nr_cases; c++)
			figures(machines[m], cases[c])
	begin_array("unmeasured")
	for (n = 1; n <= nr_gaps; n++)
		item(place(gaps[n]) ", \"verdict\": " string(gap[gaps[n]]) \
		     ", \"reason\": " string(gap_reason[gaps[n]]))
	begin_array("targets")
	for (n = 1; n <= nr_targets; n++)
		item(place(target_key[n]) ", \"rule\": " string(target_rule[n]) ", \"limit\": " \
		     ((n in target_limit) ? sprintf("%.2f", target_limit[n]) : "null") \
		     ", \"verdict\": " string(target_verdict[n]))
	print "\n  ]\n}"
}
