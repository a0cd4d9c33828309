# SPDX-License-Identifier: GPL-2.0
# cgperf record names and unwinds Go programs that were stripped, however they were linked.
# needs: slow install=go

test_stripped_programs() {
	cat >main.go <<-'EOF'
		package main

		var sum int

		//go:noinline
		func add(i int) { sum += i }

		//go:noinline
		func crunch() {
			for i := 0; i < 10000000; i++ {
				add(i)
			}
		}

		func main() { crunch() }
	EOF
	printf '%s\n' 'package main' 'import "C"' >cgo.go
	export GOCACHE="$PWD/cache" GOFLAGS=-buildvcs=false
	go build -ldflags '-s -w' -o plain main.go
	go build -ldflags '-s -w' -buildmode=pie -o pie main.go
	go build -ldflags '-s -w -linkmode=external' -buildmode=pie -o with-c main.go cgo.go
	# shellcheck disable=SC2016 # for the guest
	"$TOP/selftests/run-vm" --icount --copy plain --copy pie --copy with-c -- '
		for program in plain pie with-c; do
			cgperf record -e cpu-clock:u -F 5000 --call-graph dwarf -- $program
			cgperf report --folded | sed "s/^/$program /"
		done' >stacks
	for program in plain pie with-c; do
		check_match "$(cat stacks)" \
			"^$program runtime.goexit;runtime.main;main.main;main.crunch [0-9]{3}"
	done
}
