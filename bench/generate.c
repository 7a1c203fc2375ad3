/*
 * generate.c
 *		Writes the benchmark's data to standard output.
 *
 * usage: generate lineitem|weblog|wide|events|visits FIRST COUNT
 *
 * A row depends on its number alone, so a table can be written in parts and is
 * the same on every machine.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define lengthof(array) (sizeof(array) / sizeof((array)[0]))
#define PICK(array) ((array)[between(0, (int64_t) lengthof(array) - 1)])

#define DAY_1992_01_01 8035
#define DAY_1995_06_17 9298
#define DAY_2024_01_01 19723
#define DAYS_KNOWN 30000
#define SECONDS_PER_DAY 86400

static uint64_t random_state;
static char line[4096];
static char *end = line;

/* A number from low to high inclusive, by the SplitMix64 algorithm. */
static int64_t
between(int64_t low, int64_t high)
{
	uint64_t z = (random_state += 0x9E3779B97F4A7C15);

	z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
	z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
	return low + (int64_t) ((z ^ (z >> 31)) % (uint64_t) (high - low + 1));
}

/* Each put function appends a value, and then "after", to the line. */
static void
put_text(const char *text, const char *after)
{
	end = stpcpy(stpcpy(end, text), after);
}

static void
put_digits(int64_t value, int width, const char *after)
{
	char digits[24] = "";
	char *first = digits + sizeof(digits) - 1;

	for (; value > 0 || width > 0; value /= 10, width--)
		*--first = (char) ('0' + value % 10);
	put_text(first, after);
}

static void
put_int(int64_t value, const char *after)
{
	put_digits(value, 1, after);
}

static void
put_decimal(int64_t value, int scale, const char *after)
{
	int64_t unit = 1;

	for (int i = 0; i < scale; i++)
		unit *= 10;
	if (value < 0)
		put_text("-", "");
	put_int(llabs(value) / unit, ".");
	put_digits(llabs(value) % unit, scale, after);
}

/* Days count from 1970. */
static void
put_date(int64_t day, const char *after)
{
	static char known[DAYS_KNOWN][sizeof("1970-01-01")];
	time_t time = day * SECONDS_PER_DAY;

	if (known[day][0] == '\0')
		strftime(known[day], sizeof(known[day]), "%Y-%m-%d", gmtime(&time));
	put_text(known[day], after);
}

static void
put_time(int64_t second, const char *after)
{
	put_digits(second / 3600 % 24, 2, ":");
	put_digits(second / 60 % 60, 2, ":");
	put_digits(second % 60, 2, after);
}

static const char *const words[] = {
	"about",   "above",	  "accounts", "across",	   "after",	   "among",
	"blithe",  "bold",	  "busy",	  "carefully", "crates",   "daring",
	"deposit", "even",	  "express",  "final",	   "freight",  "furious",
	"haggle",  "ideas",	  "ironic",	  "ledgers",   "packages", "pallets",
	"pending", "quickly", "quiet",	  "regular",   "requests", "silent",
	"sleep",   "slyly",	  "special",  "the",	   "unusual",  "wake"};

/* The columns and the ranges of values of TPC-H's lineitem table. */
static void
lineitem_row(int64_t row)
{
	static const char *const instructions[] = {
		"DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"};
	static const char *const modes[] = {"REG AIR", "AIR",  "RAIL", "SHIP",
										"TRUCK",   "MAIL", "FOB"};
	static const char *const returned[] = {"R", "A"};
	int64_t part = between(1, 200000);
	int64_t price = 90000 + part / 10 % 20001 + 100 * (part % 1000);
	int64_t quantity = between(1, 50);
	int64_t ordered = DAY_1992_01_01 + between(0, 2405);
	int64_t shipped = ordered + between(1, 121);
	int64_t received = shipped + between(1, 30);
	char *comment_end;

	put_int(row / 4 * 4 + 1, "|");
	put_int(part, "|");
	put_int(between(1, 10000), "|");
	put_int(row % 4 + 1, "|");
	put_int(quantity, "|");
	put_decimal(quantity * price, 2, "|");
	put_decimal(between(0, 10), 2, "|");
	put_decimal(between(0, 8), 2, "|");
	put_text(received <= DAY_1995_06_17 ? PICK(returned) : "N", "|");
	put_text(shipped > DAY_1995_06_17 ? "O" : "F", "|");
	put_date(shipped, "|");
	put_date(ordered + between(30, 90), "|");
	put_date(received, "|");
	put_text(PICK(instructions), "|");
	put_text(PICK(modes), "|");
	comment_end = end + between(10, 43);
	while (end < comment_end)
		put_text(PICK(words), " ");
	end = comment_end;
	put_text("\n", "");
}

/* CSV whose quoted fields hold commas, quotes and, now and then, a newline. */
static void
weblog_row(int64_t row)
{
	static const char *const methods[] = {"GET", "GET",	 "GET", "GET",
										  "GET", "POST", "PUT", "DELETE"};
	static const char *const statuses[] = {"200", "200", "200", "200", "200",
										   "200", "301", "304", "404", "500"};
	static const char *const countries[] = {"US", "DE", "IN", "BR", "JP",
											"FR", "GB", "NG", "AU", "CA"};
	static const char *const agents[] = {
		"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko)",
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:128.0) Firefox/128.0",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 17_5) Mobile/15E148", "curl/8.5.0",
		"crawler \"\"indexbot\"\", version 2"};
	int64_t second = row * 4 / 5;

	put_date(DAY_2024_01_01 + second / SECONDS_PER_DAY, " ");
	put_time(second, ".");
	put_digits(between(0, 999), 3, ",10.");
	put_int(between(0, 255), ".");
	put_int(between(0, 255), ".");
	put_int(between(1, 254), ",");
	put_int(between(1, between(1, 100000)), ",");
	put_text(PICK(methods), ",\"/");
	put_text(PICK(words), "/");
	put_text(PICK(words), "?id=");
	put_int(between(1, 99999), "\",");
	put_text(PICK(statuses), ",");
	put_int(between(0, between(100, 2000000)), ",");
	put_decimal(between(100, between(1000, 9000000)), 3, ",");
	put_text(PICK(countries), ",\"");
	put_text(PICK(agents), between(0, 999) == 0 ? "\n(retried)\"\n" : "\"\n");
}

/* A hundred columns: integer, decimal, text and date in turn. */
static void
wide_row(int64_t row)
{
	put_int(row, ",");
	for (int column = 1; column < 100; column++)
	{
		const char *after = column < 99 ? "," : "\n";

		if (column % 4 == 0)
			put_int(between(0, 99999), after);
		else if (column % 4 == 1)
			put_decimal(between(-9999, 99999), 2, after);
		else if (column % 4 == 2)
			put_text(PICK(words), after);
		else
			put_date(DAY_2024_01_01 + between(0, 365), after);
	}
}

static void
events_row(int64_t row)
{
	put_int(row, "\t");
	put_int(between(1, 50000), "\t");
	put_text(PICK(words), "\t");
	put_decimal(between(1, 99999), 2, "\n");
}

/*
 * A number from 1 to "most".  Small ones are much more likely than large ones.
 */
static int64_t
skewed(int64_t most)
{
	return between(1, between(1, between(1, most)));
}

/* A site's name and a page's path depend on their numbers alone. */
static void
put_url(int64_t site, int64_t page, const char *after)
{
	static const char *const starts[] = {"https://", "https://www.",
										 "http://"};
	static const char *const domains[] = {".example/", ".test/"};

	put_text(starts[site % 3], words[site % lengthof(words)]);
	put_int(site, domains[site % 2]);
	put_text(words[page % 31], "/");
	put_text(words[page / 31 % 29], "-");
	put_int(page,
			page % 4 == 0 ? "?from=newsletter&utm_medium=mail" : ".html");
	put_text(after, "");
}

/* Page views, with 16 columns that queries use and 64 that few do. */
static void
visits_row(int64_t row)
{
	static const char *const devices[] = {"-",	   "-",		"-",	  "-",
										  "phone", "phone", "tablet", "tv"};
	int64_t second = row * 2;
	int64_t site = skewed(2000);
	int64_t page = skewed(500);

	put_int(row * 2654435761 % 1000000007 * 4099, "\t");
	put_date(DAY_2024_01_01 + second / SECONDS_PER_DAY, "\t");
	put_date(DAY_2024_01_01 + second / SECONDS_PER_DAY, " ");
	put_time(second, "\t");
	put_int(site, "\t");
	put_int(skewed(400000) * 1099511627, "\t");
	put_int(skewed(300000) * 7001, "\t");
	put_int(skewed(300), "\t");
	put_url(site, page, "\t");
	put_text(page % 5 == 0 ? "Übersicht" : "Overview", " of ");
	put_text(words[page % 31], " and ");
	put_text(words[page / 31 % 29], " at Site ");
	put_int(site, "\t");
	site = skewed(5000);
	if (between(0, 4) == 0)
		put_text("-", "\t");
	else
		put_url(site, skewed(2000), "\t");
	if (between(0, 6) == 0)
	{
		put_text(PICK(words), " ");
		put_text(PICK(words), " ");
		put_text(PICK(words), "\t");
	}
	else
		put_text("-", "\t");
	put_text(PICK(devices), "\t");
	put_int(between(0, 49) == 0 ? between(1, 20) : 0, "\t");
	put_int(320 * between(1, 8), "\t");
	put_int(between(0, 9) == 0, "\t");
	put_int(skewed(60000), "\t");
	for (int column = 0; column < 64; column++)
	{
		const char *after = column < 63 ? "\t" : "\n";

		if (column % 8 == 0)
			put_text(PICK(words), after);
		else
			put_int(between(0, column % 8 < 3 ? 999999999 : 1), after);
	}
}

int
main(int argc, char **argv)
{
	static const struct
	{
		const char *name;
		void (*write_row)(int64_t row);
	} tables[] = {{"lineitem", lineitem_row},
				  {"weblog", weblog_row},
				  {"wide", wide_row},
				  {"events", events_row},
				  {"visits", visits_row}};

	for (size_t i = 0; argc == 4 && i < lengthof(tables); i++)
	{
		int64_t first = strtoll(argv[2], NULL, 10);
		int64_t count = strtoll(argv[3], NULL, 10);

		if (strcmp(argv[1], tables[i].name) != 0)
			continue;
		for (int64_t row = first; row < first + count; row++)
		{
			random_state = (uint64_t) row * 0xD1342543DE82EF95;
			end = line;
			tables[i].write_row(row);
			fwrite(line, 1, end - line, stdout);
		}
		return fflush(stdout) != 0 || ferror(stdout);
	}
	fputs("usage: generate lineitem|weblog|wide|events|visits FIRST COUNT\n",
		  stderr);
	return 1;
}
