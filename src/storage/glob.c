/*
 * glob.c
 *		Expands Hadoop's glob patterns over any store.
 */
#include "postgres.h"

#include <fnmatch.h>

#include "miscadmin.h"

#include "storage/path.h"

#define WILDCARDS "*?[{"

/* Groups multiply, so a short pattern could otherwise stand for billions. */
#define MAX_ALTERNATIVES 10000

bool
path_is_glob(const char *path)
{
	return strpbrk(path_in_store(path), WILDCARDS) != NULL;
}

char *
glob_base(const char *pattern)
{
	const char *wildcard = strpbrk(path_in_store(pattern), WILDCARDS);

	if (wildcard == NULL)
		return pstrdup(pattern);
	return path_parent(pnstrdup(pattern, wildcard + 1 - pattern));
}

/* Find the first character of "stops" outside any braces, or return NULL. */
static const char *
find_unnested(const char *text, const char *stops)
{
	int depth = 0;

	for (; *text != '\0'; text++)
	{
		if (depth == 0 && strchr(stops, *text) != NULL)
			return text;
		depth += (*text == '{') - (*text == '}');
	}
	return NULL;
}

/* Appends the patterns without braces that "pattern" stands for. */
static List *
expand_braces(List *patterns, const char *pattern)
{
	const char *open = strchr(pattern, '{');
	const char *close = open != NULL ? find_unnested(open + 1, "}") : NULL;

	check_stack_depth();
	if (list_length(patterns) >= MAX_ALTERNATIVES)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("glob has more than %d alternatives",
							   MAX_ALTERNATIVES)));

	/* Normalizing again refuses a ".." that was put together from pieces. */
	if (close == NULL)
		return lappend(patterns, path_normalize(pattern));

	for (const char *start = open + 1; start <= close;)
	{
		const char *end = find_unnested(start, ",}");

		patterns = expand_braces(
			patterns, psprintf("%.*s%.*s%s", (int) (open - pattern), pattern,
							   (int) (end - start), start, close + 1));
		start = end + 1;
	}
	return patterns;
}

/* Does the path match the pattern, for as many components as both have? */
static bool
components_agree(const char *pattern, const char *path)
{
	while (*pattern == '/' && *path == '/')
	{
		char *wanted = pnstrdup(pattern + 1, strcspn(pattern + 1, "/"));
		char *name = pnstrdup(path + 1, strcspn(path + 1, "/"));

		if (fnmatch(wanted, name, 0) != 0)
			return false;
		pattern += 1 + strlen(wanted);
		path += 1 + strlen(name);
	}
	return true;
}

bool
glob_reaches(const char *pattern, const char *path)
{
	ListCell *cell;

	if (path_is_inside(path, pattern))
		return true;
	if (!path_is_glob(pattern) || !path_is_inside(path, glob_base(pattern)))
		return false;

	foreach(cell, expand_braces(NIL, pattern))
	{
		if (components_agree(path_in_store(lfirst(cell)), path_in_store(path)))
			return true;
	}
	return false;
}

/* Appends what matches the relative pattern "rest" under "directory". */
static List *
match_below(Store *store, List *matches, const char *directory,
			const char *rest)
{
	size_t length = strcspn(rest, "/");
	char *component = pnstrdup(rest, length);
	bool is_literal = strpbrk(component, WILDCARDS) == NULL;
	List *entries = NIL;
	StoreEntry *entry;
	StoreStatus status;
	ListCell *cell;

	check_stack_depth();
	if (is_literal)
	{
		status =
			store_try_stat(store, path_join(directory, component), &entry);
		if (status == STORE_OK)
			entries = list_make1(entry);
	}
	else
		status = store_try_list(store, directory, &entries);
	if (status != STORE_OK && status != STORE_MISSING)
		store_report(store, ERROR);

	foreach(cell, entries)
	{
		CHECK_FOR_INTERRUPTS();
		entry = lfirst(cell);
		if (!is_literal && (path_is_hidden(entry->name) ||
							fnmatch(component, entry->name, 0) != 0))
			continue;

		if (rest[length] == '\0')
			matches = lappend(matches, entry);
		else if (entry->is_directory)
			matches =
				match_below(store, matches, entry->path, rest + length + 1);
	}
	return matches;
}

/* Orders paths so that what is in a directory comes straight after it. */
static int
compare_paths(const ListCell *a, const ListCell *b)
{
	const char *left = ((const StoreEntry *) lfirst(a))->path;
	const char *right = ((const StoreEntry *) lfirst(b))->path;

	while (*left != '\0' && *left == *right)
	{
		left++;
		right++;
	}
	if (*left == '/' && *right != '\0')
		return -1;
	if (*right == '/' && *left != '\0')
		return 1;
	return (unsigned char) *left - (unsigned char) *right;
}

List *
glob_expand(Store *store, const char *pattern)
{
	StoreEntry *entry = store_stat(store, pattern);
	List *matches = NIL;
	List *distinct = NIL;
	ListCell *cell;

	if (entry != NULL)
		return list_make1(entry);
	if (!path_is_glob(pattern))
		return NIL;

	foreach(cell, expand_braces(NIL, pattern))
	{
		const char *plain = lfirst(cell);
		char *base =
			path_is_glob(plain) ? glob_base(plain) : path_parent(plain);

		if (base != NULL)
			matches =
				match_below(store, matches, base, path_below(plain, base));
	}

	/* Alternatives may overlap, but no file must be read twice. */
	list_sort(matches, compare_paths);
	foreach(cell, matches)
	{
		StoreEntry *match = lfirst(cell);

		if (entry != NULL && path_is_inside(match->path, entry->path))
			continue;
		entry = match;
		store_check_entry(entry);
		distinct = lappend(distinct, entry);
	}
	return distinct;
}
