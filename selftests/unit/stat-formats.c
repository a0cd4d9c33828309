// SPDX-License-Identifier: GPL-2.0
/* Text, CSV and JSON: their shape, odd names, and locales. */
#include <locale.h>
#include <math.h>

#include "fake/module.h"
#include "util/output.h"
#include "util/text.h"

#define STALLS	"--timeout 10 -e cpu-clock,{cycles,stalled-cycles-frontend,instructions} --tree p "

static void stalls(void)
{
	snapshot(SECOND / 2);
	cgroup("p");
	cgroup("p/a");
	row("p/a", SECOND, SECOND, 1234567890, 400, 200, 2000000, 500000, 1000000);
}

static void text_is_an_indented_tree_in_perfs_columns(void **state)
{
	stalls();
	run_stat(STALLS "-C 0");
	assert_contains(fake.out, "\n Performance counter stats for 'CPU(s) 0':\n\n"
		"           1234.57 msec cpu-clock                        p                #    2.469 CPUs utilized\n"
		"           4000000      cycles                           p                                                       (50.00%)\n"
		"           1000000      stalled-cycles-frontend          p                #   25.00% frontend cycles idle        (50.00%)\n"
		"           2000000      instructions                     p                #    0.50  insn per cycle              (50.00%)\n"
		"                                                         p                #    0.50  stalled cycles per insn\n"
		"           1234.57 msec cpu-clock                          a              #    2.469 CPUs utilized\n");
	assert_contains(fake.out, "\n\n       0.500000000 seconds time elapsed\n\n");
}

static void long_paths_keep_the_columns(void **state)
{
	char paths[2][256], longest[400];
	size_t rows = 0;

	snprintf(paths[0], sizeof(paths[0]), "p/libpod-%064d.scope", 1);
	snprintf(paths[1], sizeof(paths[1]), "p/%0200d", 2);
	snprintf(longest, sizeof(longest), "%s/%0100dé", paths[1], 3);
	snapshot(SECOND);
	cgroup("p");
	cgroup(paths[0]);
	cgroup(paths[1]);
	cgroup(longest)->gone = true;
	row(longest, SECOND, SECOND, SECOND);
	run_stat("--timeout 10 -e cpu-clock --tree p --sort cgroup");
	for (char *rest = fake.out, *line; (line = strsep(&rest, "\n"));) {
		if (!strstr(line, "cpu-clock"))
			continue;
		assert_non_null(strstr(line, " # "));
		assert_int_equal(text_length(line) - strlen(strstr(line, " # ")), 57 + 256);
		assert_int_equal(!!strchr(line, '~'), !!strstr(line, "3é (removed)"));
		rows++;
	}
	assert_int_equal(rows, 4);
}

static void a_second_stat_repeats_the_cgroup(void **state)
{
	stalls();
	assert_contains(run_stat(STALLS "-x;"),
			"\n2000000;;instructions;p/a;200;50.00;0.50;insn per cycle\n"
			";;;p/a;;;0.50;stalled cycles per insn\n");
	assert_contains(run_stat(STALLS "-j"), "}\n{\"cgroup\" : \"p/a\", \"cgroup-id\" : ");
}

static void json_has_perfs_keys(void **state)
{
	snapshot(SECOND);
	row("a", 3, 2, 1500000)->cpu = 1;
	assert_string_equal(run_stat("-j -I 1 --interval-count 1 -C 1 -A -e cpu-clock -G a"),
		"{\"interval\" : 1.000000000, \"cpu\" : \"1\", \"counter-value\" : \"2.250000\", \"unit\" : \"msec\", \"event\" : \"cpu-clock\", \"cgroup\" : \"a\", \"event-runtime\" : 2, \"pcnt-running\" : 66.67, \"metric-value\" : \"0.002250\", \"metric-unit\" : \"CPUs utilized\"}\n");
	assert_contains(run_stat("-j --timeout 10 -C 1 --per-socket -e r1 -G a"),
			"{\"socket\" : \"S1\", \"aggregate-number\" : 1, \"counter-value\"");
}

/* In the order of their second column, which is the order of the rows. */
static const char *const names[][2] = {
	{ "p/ lead and trail ", " lead and trail " },
	{ "p/\"quoted\"", "\"quoted\"" },
	{ "p/#hash", "#hash" },
	{ "p/%s%n", "%s%n" },
	{ "p/\r\t\033[2J", "\\x0d\\x09\\x1b[2J" },
	{ "p/\xc2\x9b\xff\xc3", "\\xc2\\x9b\\xff\\xc3" },
	{ "p/a,b;c", "a,b;c" },
	{ "p/systemd\\x2dunit\\", "systemd\\x2dunit\\" },
	{ "p/çgrüp 日本 🙂", "çgrüp 日本 🙂" },
};

/* Python's parsers list each row's thread and cgroup. */
static void check_parsed(const char *options, const char *reader)
{
	char *line = xasprintf("--timeout 10 -e r1 --tree p --per-thread %s", options);
	char *command = xasprintf("python3 -X utf8 -c 'import csv, json; f = open(\"out\", newline=\"\"); [print(a, b, sep=\"|\") for a, b in %s]' >parsed",
				  reader);
	char wanted[1024], *end = wanted;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		end += sprintf(end, "%s-7|p/%s\n", names[i][1], names[i][1]);
	run_stat(line);
	shell(command);

	char *parsed = contents("parsed");

	assert_string_equal(parsed, wanted);
	free(parsed);
	free(command);
	free(line);
}

static void names_come_out_of_real_parsers_unchanged(void **state)
{
	static const char *const locales[] = { "C", "C.UTF-8" };

	snapshot(SECOND);
	cgroup("p");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		thread(i + 1, 7, names[i][0] + strlen("p/"));
		cgroup(names[i][0]);
		row(names[i][0], 1, 1, 1)->thread = i + 1;
	}
	for (size_t i = 0; i < ARRAY_SIZE(locales); i++) {
		assert_non_null(setlocale(LC_CTYPE, locales[i]));
		check_parsed("-x,", "((r[0], r[4]) for r in csv.reader(f, strict=True))");
		check_parsed("-j", "((r[\"thread\"], r[\"cgroup\"]) for r in map(json.loads, f))");
	}
	check_parsed("-x;", "((r[0], r[4]) for r in csv.reader(f, delimiter=\";\"))");
	assert_contains(fake.out, "\n\"#hash-7\";");
	assert_null(strpbrk(run_stat("--timeout 10 -e r1 --tree p"), "\033\r\t\xff"));
	assert_contains(fake.out, "\\x1b[2J");
}

static void a_name_does_not_run_into_a_long_separator(void **state)
{
	snapshot(SECOND);
	cgroup("p");
	cgroup("p/a:");
	cgroup("p/b::c");
	cgroup("p/d:e");
	assert_contains(run_stat("--timeout 10 -e r1 --tree p -x::"), "::r1::\"p/a:\"::0::");
	assert_contains(fake.out, "::r1::\"p/b::c\"::0::");
	assert_contains(fake.out, "::r1::p/d:e::0::");
}

static void a_number_that_holds_the_separator_is_quoted(void **state)
{
	for (u64 i = 0; i < 4; i++) {
		snapshot(i * SECOND);
		row("a", i, i, 5 * i);
	}
	assert_string_equal(run_stat("-x% -a -r 2 -e r1 -G a true"),
			    "5%%r1%a%\"0.00%\"%1%100.00%%\n");

	shell("echo '[{\"MetricName\": \"m\", \"MetricExpr\": \"r1 - 2\"}]' >m.json");
	assert_string_equal(run_stat("-x- --timeout 10 --metric-file m.json -M m"),
			    "0--r1-0-100.00-\"-2.00\"-m\n");
	assert_string_equal(run_stat("-x- --timeout 10 --metric-file m.json -M m --metric-only"),
			    "m-\n\"-2.00\"-\n");
}

static void a_separator_does_not_make_a_row_a_comment(void **state)
{
	stalls();
	assert_contains(run_stat(STALLS "-x#"), "\n\"\"###");
	assert_null(strstr(fake.out, "\n#"));
}

const char *__lsan_default_suppressions(void);

/* glibc's newlocale() loses its copy of LOCPATH. */
const char *__lsan_default_suppressions(void)
{
	return "leak:argz_add_sep";
}

static void only_text_follows_the_locale(void **state)
{
	stalls();

	char *csv = xstrdup(run_stat(STALLS "-x;")), *json = xstrdup(run_stat(STALLS "-j"));

	shell("localedef -i de_DE -f ISO-8859-1 ./de_DE");
	setenv("LOCPATH", fake.dir, true);
	setenv("LC_ALL", "de_DE", true);
	assert_contains(run_stat(STALLS "-B"), " 1.234,57 msec ");
	assert_contains(fake.out, " 4.000.000      cycles ");
	assert_contains(run_stat(STALLS "--no-big-num"), " 4000000      cycles ");
	assert_string_equal(run_stat(STALLS "-x;"), csv);
	assert_string_equal(run_stat(STALLS "-j"), json);
	unsetenv("LC_ALL");
	unsetenv("LOCPATH");
	free(json);
	free(csv);
}

static void check_fixed(double value, int decimals)
{
	struct output out = {};
	char wanted[400];

	snprintf(wanted, sizeof(wanted), "%.*f", decimals, value);
	output_fixed(&out, value, decimals);
	output_bytes(&out, "", 1);
	assert_string_equal(out.buffer, wanted);
	output_free(&out);
}

static void numbers_are_written_as_printf_would(void **state)
{
	static const double edges[] = { 0, 0.5, 1.5, 0.125, 0.375, 9.9999999, -1.5, 1e18, 1e300 };
	unsigned short seed[3] = { 1, 2, 3 };

	for (int decimals = 0; decimals <= 6; decimals++) {
		for (size_t i = 0; i < ARRAY_SIZE(edges); i++)
			check_fixed(edges[i], decimals);
		for (int i = 0; i < 5000; i++)
			check_fixed(pow(10, 26 * erand48(seed) - 7), decimals);
	}
}

/* Their rows are copies of one another, but for a name that may need quotes or padding. */
static void cgroups_that_did_not_run_have_whole_rows(void **state)
{
	snapshot(SECOND);
	cgroup("p");
	cgroup("p/a,b");
	cgroup("p/c")->gone = true;

#define QUIET	"-I 1 --interval-count 1 --tree p -e r1,cpu-clock,r2"
	assert_contains(run_stat("-x, " QUIET),
			"1.000000000,0,,r2,p,0,100.00,,\n"
			"1.000000000,0,,r1,\"p/a,b\",0,100.00,,\n"
			"1.000000000,0.00,msec,cpu-clock,\"p/a,b\",0,100.00,0.000,CPUs utilized\n"
			"1.000000000,0,,r2,\"p/a,b\",0,100.00,,\n"
			"1.000000000,0,,r1,p/c,0,100.00,,\n");
	assert_contains(run_stat(QUIET), "   a,b\n");
	assert_contains(fake.out, "   a,b            #    0.000 CPUs utilized\n");
	assert_contains(fake.out, "   c (removed)    #    0.000 CPUs utilized\n");
	assert_contains(fake.out, "   c (removed)\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FAKE_TEST(text_is_an_indented_tree_in_perfs_columns),
		FAKE_TEST(long_paths_keep_the_columns),
		FAKE_TEST(a_second_stat_repeats_the_cgroup),
		FAKE_TEST(json_has_perfs_keys),
		FAKE_TEST(names_come_out_of_real_parsers_unchanged),
		FAKE_TEST(a_name_does_not_run_into_a_long_separator),
		FAKE_TEST(a_number_that_holds_the_separator_is_quoted),
		FAKE_TEST(a_separator_does_not_make_a_row_a_comment),
		FAKE_TEST(only_text_follows_the_locale),
		cmocka_unit_test(numbers_are_written_as_printf_would),
		FAKE_TEST(cgroups_that_did_not_run_have_whole_rows),
	};

	setenv("LC_ALL", "C", true);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
