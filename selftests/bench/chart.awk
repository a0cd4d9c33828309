# SPDX-License-Identifier: GPL-2.0
#
# What each tool adds to a switch, as an SVG bar chart with a panel for each machine.

BEGIN {
	LABELS = 210; PANEL = 400; BARS = 330; BAR = 12; GAP = 12; TOP = 84
	# Told apart without red and green.
	split("none #999999 #e69f00 #0072b2 #56b4e9", colour, " ")
}

function text(x, y, style, words) {
	printf "<text x=\"%d\" y=\"%d\" %s>%s</text>\n", x, y, style, words
}

function box(x, y, wide, high, fill) {
	printf "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n",
	       x, y, wide, high, fill
}

# Set shown[], panels[], and the longest bar of all, so that they share a scale.
function survey(    key, part, c, m, has, has_bars) {
	longest = 1
	for (key in median) {
		split(key, part, SUBSEP)
		if (part[4] != "added" || part[2] == "idle")
			continue
		has[part[2]] = has_bars[part[1]] = 1
		if (median[key] > longest)
			longest = median[key]
	}
	for (c = 1; c <= nr_cases; c++)
		if (cases[c] in has)
			shown[++nr_shown] = cases[c]
	for (m = 1; m <= nr_machines; m++)
		if (machines[m] in has_bars)
			panels[++nr_panels] = machines[m]
}

function bar(x, y, machine, name, t,    key, wide) {
	key = machine SUBSEP name SUBSEP tools[t] SUBSEP "added"
	if (!(key in median)) {
		text(x + 5, y + BAR - 3, "font-size=\"10\" fill=\"#777\"", "n/a")
		return
	}
	wide = median[key] > 0 ? median[key] / longest * BARS : 0
	box(x, y, wide, BAR - 1, colour[t])
	text(x + wide + 5, y + BAR - 3, "font-size=\"10\"", grouped(median[key]))
}

function panel(x, machine,    c, t) {
	text(x, TOP - 10, "font-weight=\"bold\"", machine)
	box(x - 1, TOP - 3, 1, nr_shown * pitch - GAP + 5, "#444")
	for (c = 1; c <= nr_shown; c++)
		for (t = 2; t <= nr_tools; t++)
			bar(x, TOP + (c - 1) * pitch + (t - 2) * BAR, machine, shown[c], t)
}

END {
	survey()
	pitch = (nr_tools - 1) * BAR + GAP
	width = LABELS + (nr_panels ? nr_panels : 1) * PANEL
	height = TOP + nr_shown * pitch
	printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\"", width, height
	print " font-family=\"sans-serif\" font-size=\"12\">"
	box(0, 0, width, height, "white")
	text(12, 24, "font-size=\"16\" font-weight=\"bold\"",
	     (unit[machines[1]] == "nanoseconds" ? "Nanoseconds" : "Instructions") \
	     " added to a context switch (less is better)")
	for (t = 2; t <= nr_tools; t++) {
		box(12 + (t - 2) * 110, 38, BAR, BAR, colour[t])
		text(30 + (t - 2) * 110, 48, "", tool_title[tools[t]])
	}
	for (c = 1; c <= nr_shown; c++)
		text(LABELS - 10, TOP + (c - 0.5) * pitch - 2, "text-anchor=\"end\"",
		     case_title[shown[c]])
	for (m = 1; m <= nr_panels; m++)
		panel(LABELS + (m - 1) * PANEL, panels[m])
	print "</svg>"
}
