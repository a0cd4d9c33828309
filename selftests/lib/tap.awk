# SPDX-License-Identifier: GPL-2.0
#
# Merge the TAP of many test files into one stream, and end with the totals.
# "@file NAME" comes before each file's output, and "@status N" after it.
# "@fail TEXT" and "@skip NAME # REASON" are results of the runner's own.
# A NAME that ends in "(resumed)" has the output of an earlier run.

function result(verdict, text)
{
	print verdict, ++total, "-", text
	fflush()
	if (verdict != "ok")
		failures[++failed] = text
	else if (text ~ /# SKIP/)
		skipped++
}

function end_file(status)
{
	if (name == "")
		return
	if (!seen)
		result("not ok", name ": reported nothing")
	else if (seen != planned)
		result("not ok", name ": reported " seen " of " planned " cases")
	else if (status && failed == failed_before)
		result("not ok", name ": ended with status " status)
	name = ""
}

/^@file / { end_file(0); name = substr($0, 7); seen = planned = 0; failed_before = failed; next }
/^@status / { end_file($2); next }
/^@fail / { end_file(0); result("not ok", substr($0, 7)); next }
/^@skip / { end_file(0); sub(/ # /, " # SKIP "); result("ok", substr($0, 7)); next }
/^1\.\.[0-9]+/ { planned += substr($1, 4); next }
# cmocka's summaries, and its way to write a skip.
/^# (not )?ok - / || /^TAP version/ { next }
/^not ok [0-9]+ # SKIP/ { sub(/^not /, ""); sub(/# SKIP .*/, $NF " # SKIP by the test") }
/^(not )?ok / {
	verdict = $1 == "ok" ? "ok" : "not ok"
	sub(/^(not )?ok [0-9]* *(- )?/, "")
	seen++
	resumed += name ~ /\(resumed\)$/
	result(verdict, name ": " $0)
	next
}
{ print /^#/ ? $0 : "# " $0; fflush() }

END {
	end_file(0)
	print "1.." total + 0
	for (i = 1; i <= failed; i++)
		print "# failed: " failures[i]
	if (resumed)
		print "# " resumed " of these results are resumed from earlier runs"
	printf "%d passed, %d failed, %d skipped\n", total - failed - skipped, failed, skipped
	exit failed || !total
}
