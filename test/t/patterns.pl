# Random patterns must give in a batch what PostgreSQL's own functions give on a
# heap table.  A small alphabet makes matches, and ambiguous ones, common.
#
# HIVEFDW_SEED chooses the patterns and subjects, and every seed must pass.
# HIVEFDW_ROUNDS multiplies the number of patterns.
use strict;
use warnings;

use HiveTest qw(hive_node);
use RandomQuery qw(pick);
use Test::More;

my $PATTERNS = 80 * ($ENV{HIVEFDW_ROUNDS} // 1);
my @WIDE = ("\xc3\xa9", "\xc3\x89", "\xe2\x84\xaa", "\xc4\xb0", "\xf0\x9f\x90\x9d", "\xd9\xa3");
my @LETTERS = (qw(a a a a b b b c c / / . 1 A B k i I _ % ] -), q{ }, "\n", q{\\});
my @ATOMS = (
	(qw(a a a b b c / . . [ab] [^a] [^/] [a-c] \\.)) x 4,
	qw(A k i I 1 ] } \\d \\w \\s \\W \\D \\n \\\\ []a] [^]b] [a-] [\\d/] [^\\w] [[:upper:]] [^[:alpha:]] [\\]b]),
	@WIDE[ 0, 2, 4 ], "[a$WIDE[0]]", "[^$WIDE[0]]");
my @ODD = ('\\y', '\\1', '(?=a)', '(?i)', '[[.a.]]', '[[:<:]]', '\\x61', '{', 'a{,2}', 'a{0}', '(', ')', '[', '*', '\\');

srand($ENV{HIVEFDW_SEED} // 1);

sub some
{
	my ($most, $make) = @_;

	return join q{}, map { $make->() } 1 .. int rand $most + 1;
}

sub piece
{
	my ($depth) = @_;
	my $kind = rand;

	return pick(@ODD) if $kind < 0.01;
	return pick(qw(^ $ \\A \\Z)) if $kind < 0.04;
	return ($kind < 0.35 && $depth < 2 ? pick('(', '(', '(?:') . choice($depth + 1) . ')' : pick(@ATOMS))
	  . (rand() < 0.55 ? q{} : pick(qw(* * + + ? ? {2}), '{1,2}', '{0,2}', '{2,}') . (rand() < 0.03 ? q{?} : q{}));
}

sub choice
{
	my ($depth) = @_;

	return join q{|}, map { piece($depth) . some($depth ? 1 : 3, sub { piece($depth) }) } 1 .. pick(1, 1, 1, 1, 2, 3);
}

sub literal
{
	my ($text) = @_;

	return "\$x\$$text\$x\$";
}

my ($node) = hive_node('main', conf => "jit = off\nlog_statement = none");
my @collations = ('"default"', '"C"', split /\n/, $node->safe_psql('postgres',
		q{SELECT quote_ident(collname) FROM pg_collation WHERE collname IN ('en-x-icu', 'tr-x-icu')}));
my @subjects = (
	(map { some(9, sub { pick(qw(a a b b c /)) }) } 1 .. 70),
	(map { some(12, sub { pick(@LETTERS) }) } 1 .. 50),
	(map { some(8, sub { pick(@LETTERS, @WIDE) }) } 1 .. 40),
	'ab' x 30, 'http://www.a.b/c', 'https://www./c', "http://a/\n");

$node->safe_psql(
	'postgres', q{
	CREATE TABLE heap (id serial, t text, c char(12), j jsonb);
	INSERT INTO heap (t) VALUES (NULL), } . join(', ', map { '(' . literal($_) . ')' } @subjects) . q{;
	UPDATE heap SET c = left(t, 12), j = (ARRAY[jsonb_build_object('a', t, 'b', id), jsonb_build_object('a', ARRAY[t]),
		'{"a": null, "": "x"}', '{"a": 1.50, "b": {"a": true}}', '["a"]', '"a"', '{}', NULL])[1 + id % 8];
	CREATE FOREIGN TABLE files (id int, t text, c char(12), j jsonb) SERVER hive OPTIONS (format 'csv');
	INSERT INTO files TABLE heap;

	CREATE FUNCTION answer(expression text, relation text) RETURNS text LANGUAGE plpgsql AS $$
	DECLARE
		result text;
	BEGIN
		EXECUTE format('SELECT sum(hashtext(q::text)) FROM (SELECT DISTINCT id, %s FROM %I) AS q', expression, relation)
		INTO result;
		RETURN result;
	EXCEPTION WHEN data_exception THEN
		RETURN sqlerrm;
	END $$;

	-- Did a kernel compute most of the values?
	CREATE FUNCTION in_batch(expression text) RETURNS boolean LANGUAGE plpgsql AS $$
	DECLARE
		plan jsonb;
	BEGIN
		EXECUTE format('EXPLAIN (ANALYZE, FORMAT json) SELECT DISTINCT id, %s FROM files', expression) INTO plan;
		RETURN (plan #>> '{0,Plan,Values Computed Singly}')::int < 60;
	EXCEPTION WHEN data_exception THEN
		RETURN false;
	END $$;});

sub regex
{
	return literal(pick(q{}, q{}, q{^}) . choice(0) . pick(q{}, q{}, q{}, q{$}, q{$}, '.*'));
}

sub like_pattern
{
	return literal(some(6, sub { pick(qw(a a b / _ _ _ % % % A i \\_ \\% \\\\), @WIDE[ 0, 2 ]) }));
}

sub subject
{
	return pick(qw(t t t t c)) . ' COLLATE ' . pick(@collations);
}

my %KINDS = (
	'a test' => sub { subject() . pick(qw(~ ~ !~ ~* !~*)) . q{ } . regex() },
	'regexp_like' => sub { sprintf q{regexp_like(%s, %s, '%s')}, subject(), regex(), pick(q{}, qw(i i ic c n g)) },
	'substring' => sub { sprintf 'substring(%s FROM %s)', subject(), regex() },
	'a plain replacement' => sub {
		sprintf q{regexp_replace(%s, %s, '%s'%s)}, subject(), regex(), pick(q{}, '<\\&>', '\\\\1\\x\\0\\'),
		  pick(q{}, q{, 'g'}, q{, 'gi'});
	},
	'a replacement with groups' =>
	  sub { sprintf q{regexp_replace(%s, %s, '<\\1|\\2|\\3>', '%s')}, subject(), regex(), pick(q{}, 'g') },
	'SIMILAR TO' => sub { subject() . ' SIMILAR TO ' . literal(some(5, sub { pick(qw(a b _ % % (a|b/) [ab]+ c? .)) })) },
	'LIKE' => sub { subject() . pick(' LIKE ', ' LIKE ', ' NOT LIKE ', ' ILIKE ') . like_pattern() },);

# Returns the expressions whose answers differ, and how many ran in a batch.
sub compare
{
	my (@expressions) = @_;
	my $values = join ', ', map {"(\$e\$$_\$e\$)"} @expressions;

	return split /@/, $node->safe_psql(
		'postgres', qq{
		SELECT concat(string_agg(e, E'\\n') FILTER (WHERE answer(e, 'heap') IS DISTINCT FROM answer(e, 'files')),
			'\@', count(*) FILTER (WHERE in_batch(e)))
		FROM (VALUES $values) AS v (e)});
}

for my $kind (sort keys %KINDS)
{
	my ($wrong, $in_batch) = compare(map { $KINDS{$kind}->() } 1 .. $PATTERNS);

	is($wrong, q{}, "$kind gives PostgreSQL's answers");
	cmp_ok($in_batch, '>', $PATTERNS / 8, "and ran in a batch $in_batch times");
}

my @usual = (
	q{regexp_replace(t, '^https?://(?:www\.)?([^/]+)/.*$', '\1')}, q{substring(t FROM '^.*/([^/]*)$')},
	q{regexp_replace(t, '\s+', ' ', 'g')}, q{substring(t FROM '/(.*)/')},
	q{t ~* 'ab|k\d'}, q{t ~ '^(a|ab|b)+(a|b|ab)+c'},
	q{t LIKE '%a_b%'}, q{j ->> 'a'},
	q{j ->> 'b'}, q{j ->> left(t, 1)});

is_deeply([ compare(@usual) ], [ q{}, scalar @usual ], 'the usual expressions all run in a batch');

# Backtracking would not finish the first, and the second subject is too long.
is((compare(q{repeat('a', 40 + id) ~ '^(a|aa)+(a|aa)+[^a]'}, q{regexp_replace(repeat('ab', 9000 + id), 'b+$', '')}))[0],
	q{}, 'hard subjects are left to PostgreSQL');

done_testing();
