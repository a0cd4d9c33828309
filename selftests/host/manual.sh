# SPDX-License-Identifier: GPL-2.0
# The help, the man pages, the completion and the option parsers agree, and so do
# the lists of build dependencies.
# needs: install=completion

DOCS=$TOP/Documentation

all_commands() { cgperf --help | awk '/^  [a-z]/ { print $1 }' | sort; }
commands() { all_commands | grep -vx -e help -e version; }

# options: those that begin each line of input, as in "-e, --event LIST  Some text".
options() {
	sed 's/^ *//; s/  .*//' | tr ' ' '\n' | sed -n 's/,$//; /^--\?[[:alnum:]]/p' | sort -u
}

help_options() { cgperf "$1" --help | grep '^  *-' | options; }
page_options() { sed -n '/^OPTIONS$/,/^[A-Z][A-Z ]*$/p' "$DOCS/cgperf-$1.rst" | grep '^-' | options; }

# complete_line TEXT: what bash offers at the end of it.
complete_line() {
	# shellcheck disable=SC2016 # for bash
	bash -c '. /usr/share/bash-completion/bash_completion
		. "$TOP/user/packaging/completion/cgperf"
		COMP_LINE=$1 COMP_POINT=${#1}
		read -ra COMP_WORDS <<<"${1//=/ = }"
		[[ $1 != *" " ]] || COMP_WORDS+=("")
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		_cgperf cgperf
		for word in "${COMPREPLY[@]}"; do printf "%s\n" "$word"; done' bash "$1" >offered &&
		sort -u offered
}

test_commands() {
	check_ge "$(commands | wc -l)" 8
	check_eq "$(complete_line 'cgperf ')" "$(all_commands)"
	check_eq "$(sed -n '/^COMMANDS$/,/^[A-Z][A-Z ]*$/s/^\*\*\(cgperf-\)\?\([a-z]*\)\*\*\(\\(1)\| \[.*\)\?$/\2/p' \
		"$DOCS/cgperf.rst" | sort)" "$(all_commands)" 'the commands in cgperf.rst'
	check_eq "$(grep -lx ':Manual section: 1' "$DOCS"/cgperf-*.rst | sed 's/.*cgperf-//; s/\.rst$//' |
		sort)" "$(commands)" 'the pages'
}

test_options() {
	for command in $(commands); do
		help_options "$command" >in-help
		page_options "$command" >in-page
		complete_line "cgperf $command -" >in-completion
		check grep -qx -e --help in-help
		check_eq "$(cat in-page)" "$(cat in-help)" "cgperf-$command.rst, against the help"
		check_eq "$(cat in-completion)" "$(cat in-help)" "$command's completion, against the help"
	done
}

# is_unknown COMMAND OPTION. The unknown options that follow keep the command from running.
is_unknown() {
	cgperf "$1" "$2" --nonesuch --nonesuch >said 2>&1 || check_eq $? 129 "status of $*"
	grep -E "unknown or ambiguous option '$2'|perf's option" said
}

test_each_option_in_the_help_is_known() {
	for command in $(commands); do
		check is_unknown "$command" --bogus
		check is_unknown "$command" -Z
		for option in $(help_options "$command"); do
			check_not is_unknown "$command" "$option"
		done
	done
}

libraries() { grep -oE '(lib|zlib)[a-z0-9-]*-dev' | sort -u; }

test_build_dependencies() {
	grep '^libs' "$TOP/selftests/packages" | libraries >tested
	check_eq "$(libraries <"$DOCS/install.rst")" "$(cat tested)" 'in install.rst'
	check_eq "$(libraries <"$TOP/user/packaging/debian/control")" "$(cat tested)" Build-Depends
}

test_completion_of_arguments() {
	touch before.data
	check_eq "$(complete_line 'cgperf rep')" report
	check_eq "$(complete_line 'cgperf help rec')" record
	check_eq "$(complete_line 'cgperf report -i be')" before.data
	check_eq "$(complete_line 'cgperf report --input=be')" before.data
	check_eq "$(complete_line 'cgperf diff be')" before.data
	check_silent complete_line 'cgperf report --top '
	check_eq "$(complete_line 'cgperf stat -e cpu-clock,duration_t')" cpu-clock,duration_time
	check_match "$(complete_line 'cgperf stat -a -- slee')" '^sleep$'
}
