# SPDX-License-Identifier: GPL-2.0
# The flame graph, as a browser reads and lays it out.
# needs: install=browser

# shellcheck source=selftests/lib/make-profile.sh
. "$TOP/selftests/lib/make-profile.sh"

# browse: print JSON on what Chromium makes of graph.svg. A script in it would run.
browse() {
	cat >page.html <<-'EOF'
		<meta charset="utf-8">
		<iframe src="graph.svg" width="1300" height="900"></iframe>
		<script>
		onload = () => {
			const all = selector => [...frames[0].document.querySelectorAll(selector)];
			const seen = {
				tags: [...new Set(all("*").map(element => element.localName))].sort(),
				heading: all("text")[0].textContent,
				boxes: all("g").map(g => {
					const { x, y, width } = g.querySelector("rect").getBoundingClientRect();

					return { title: g.querySelector("title").textContent, x, y, width,
						 text: g.querySelector("text")?.textContent };
				}),
			};

			document.body.textContent = "seen:" + encodeURIComponent(JSON.stringify(seen));
		};
		</script>
	EOF
	[ "$(id -u)" != 0 ] || set -- --no-sandbox
	chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
		--disable-background-networking --disable-component-update \
		--host-resolver-rules='MAP * ~NOTFOUND' --allow-file-access-from-files \
		--user-data-dir="$PWD/browser" "$@" --dump-dom "file://$PWD/page.html" |
		sed -n 's/.*<body>seen:\([^<]*\).*/\1/p' |
		python3 -c 'import urllib.parse; print(urllib.parse.unquote(input()))'
}

# box TITLE FIELD
box() { jq -r --arg title "$1" ".boxes[] | select(.title == \$title) | .$2" seen; }

test_markup_stays_text_and_widths_follow_hits() {
	cgroup='<script>alert(1)<script>&amp;"]]>'
	symbol='</title></g><img src=x onerror="alert(2)">'
	make_profile cgperf.data <<-EOF
		$cgroup|50|main|$symbol
		$cgroup|25|main|operator<<(é&)@/bin/<!--
		$cgroup/$(printf 'bad\001\377')|25|vfs_read@[kernel]
	EOF
	cgperf report --cgroup "$cgroup" --svg graph.svg
	browse >seen
	check_eq "$(jq -r '.tags[]' seen | xargs)" 'g rect style svg text title'
	check_eq "$(jq -r .heading seen)" "cgroup $cgroup"
	check_eq "$(jq '.boxes | length' seen)" 6

	whole="$cgroup (100 hits, 100.00%)" half="$symbol app (50 hits, 50.00%)"
	quarter='operator<<(é&) <!-- (25 hits, 25.00%)' main='main app (75 hits, 75.00%)'
	check_eq "$(box "$whole" text)" "$cgroup"
	check_eq "$(box "$half" text)" "$symbol"
	check_eq "$(box "$cgroup/bad\\x01\\xff (25 hits, 25.00%)" text)" 'bad\x01\xff'
	check_near "$(box "$whole" width)" 1180 0.1
	check_near "$(box "$half" width)" 590 0.1
	check_near "$(box "$quarter" width)" 295 0.1
	check_near "$(box "$quarter" x)" 600 0.1
	check_eq $(($(box "$main" y) - $(box "$half" y))) 17 'a callee above its caller'
	check_not grep -E 'href|url\(|@import' graph.svg
}
