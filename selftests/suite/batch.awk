# SPDX-License-Identifier: GPL-2.0
#
# Turn runs into jobs. Each line of input is SECONDS, GUEST and FILE, with tabs between and the
# longest first. Each line of output is SECONDS, GUEST and the FILEs that share one boot of it.
# The GUEST "host" shares nothing. The variable "jobs" is how many run at once.

BEGIN {
	FS = OFS = "\t"
	BOOT_SECONDS = 10
}

$2 == "host" { print }
$2 != "host" { run[++nr_runs] = $0; guest_seconds[$2] += $1 }
{ total += $1 }

function emptiest(guest, nr_boots,    boot, best) {
	best = 1
	for (boot = 2; boot <= nr_boots; boot++)
		if (seconds[guest, boot] < seconds[guest, best])
			best = boot
	return best
}

END {
	# Short jobs end together, and an interruption loses little. Long ones save boots.
	limit = total / jobs / 3
	limit = limit < 60 ? 60 : limit > 300 ? 300 : limit
	for (i = 1; i <= nr_runs; i++) {
		$0 = run[i]
		boot = emptiest($2, int(guest_seconds[$2] / limit) + 1)
		seconds[$2, boot] += $1
		files[$2, boot][$3] = 1
	}
	PROCINFO["sorted_in"] = "@ind_str_asc"
	for (job in files) {
		list = ""
		for (file in files[job])
			list = list (list == "" ? "" : " ") file
		split(job, part, SUBSEP)
		print seconds[job] + BOOT_SECONDS, part[1], list
	}
}
