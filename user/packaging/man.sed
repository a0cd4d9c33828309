# SPDX-License-Identifier: GPL-2.0
#
# Tidies what rst2man writes.

# Hyphenation would split flags and the names of events.
/^\.TH /a\
.nh\
.ad l

# Ruled tables are narrow, and break up where troff starts a page.
/^\.TS$/,/^\.TE$/ {
	/^center;$/d
	/^_$/d
	/^|[l|]*\.$/ {
		s/l|\.$/lx./
		s/|/ /g
	}
}
