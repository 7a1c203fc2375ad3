-- Every spelling of a number or boolean: its value, or why it is bad.
\i test/setup.sql
\i test/read_as.sql

SELECT * FROM read_as('int', ARRAY['12', ' 12 ', '\302\24012', '+12', '\342\210\22212', '007', '-0', '12.0', '12.', '1234.000',
    '-2147483648', '', '  ', '\\N', ' \\N', '2147483648', '12.5', '12.000', '1e3', '0x10', '1_000', '1 2', '-', '1\0002']);
SELECT * FROM read_as('bigint', ARRAY['+9223372036854775807', '-9223372036854775808.0',
    '9223372036854775808', '18446744073709551617']);
SELECT * FROM read_as($$smallint OPTIONS (hive_type 'tinyint')$$, ARRAY['127', '-128', '128', '-129']);

SELECT * FROM read_as('numeric(5,2)', ARRAY['1.005', '-1.005', '.5', '5.', '1e2', '999.994', 'NaN',
    '999.995', '1e3', 'Infinity', '1.2.3']);
SELECT * FROM read_as('numeric(2,-2)', ARRAY['149', '9949', '9950']);
SELECT * FROM read_as('numeric', ARRAY['1.500', ' 1e-3', '-inf', '123456789012345678901234567890.5',
    '1e999999999999', '1e-20000']);
SELECT * FROM read_as('float8', ARRAY['1.5E10', '-0', 'nan', '-Infinity', '4.9e-324', '1e999', '1e-999', '0x1p3', '1.5f']);
SELECT * FROM read_as('real', ARRAY['3.4028235e38', '16777217', '3.5e38']);
SELECT * FROM read_as('boolean', ARRAY['TRUE', ' f ', 'yes', 'N', '1', 'off', '', 'maybe', 't\000']);

-- A separator in the wrong place may be the other one, so it is never dropped.
SELECT * FROM read_as('numeric', ARRAY['1.234,5', '-1.234.567', '1234,5', ',5', '1.5', '1.23,4', '0.123', '1,234.5'],
    $$decimal_separator ',', thousands_separator '.'$$);
SELECT * FROM read_as('int', ARRAY['12,000', '12,34,567', '12.000', '1,2', '1234,567'], $$thousands_separator ','$$);
SELECT * FROM read_as('float8', ARRAY['1 234,5', '1\302\240234,5', '1\342\200\257234', '1,5e3'],
    $$decimal_separator ',', thousands_separator ' '$$);
SELECT * FROM read_as($$numeric OPTIONS (decimal_separator '.')$$, ARRAY['1.5', '1,5'], $$decimal_separator ','$$);

-- A comma within quotes is no sign of another delimiter.
SELECT test.write('prices/a', E'"$1,234.50"\n') \gset
CREATE FOREIGN TABLE prices (price numeric) SERVER hive OPTIONS (location '@scratch@/prices', format 'csv');
TABLE prices;

-- The column's markers replace the table's, and hold for quoted fields too.
SELECT * FROM read_as('int', ARRAY['N/A', ' - ', '"N/A"', '-1', 'n/a'], $$format 'csv', null_values 'N/A, -,-1'$$);
SELECT * FROM read_as($$int OPTIONS (null_values '0')$$, ARRAY['0', 'N/A'], $$null_values 'N/A'$$);

-- The hint names the option that helps.
SELECT input, hint FROM hints_for('numeric', ARRAY['1,5', '1,234', '1,234.5', '1.234,5', '1 234', '1''234.5',
    'N/A', '"12"', 'Total', 'kg', '$12', '1;2', '(12)', '#DIV/0!']);
SELECT input, hint FROM hints_for('numeric', ARRAY['1.5', '1.234'], $$decimal_separator ','$$);
SELECT input, hint FROM hints_for('int', ARRAY['12.5', '12.000', '1.23457E+11']);

-- Hive's rules.  What loses something still counts as bad.
SELECT * FROM read_as('int', ARRAY['1.9', '-.5', '12.000', ' 12', '1e3', '2147483648'], $$on_error 'hive'$$);
SELECT * FROM read_as('float8', ARRAY[' 1.5 ', '1.5f', '0x1p3', '1e999', '-NaN', 'nan', '0x10'], $$on_error 'hive'$$);
SELECT * FROM read_as('numeric(5,2)', ARRAY['1.005', '1e-99', '1e-100', ' 1', 'NaN'], $$on_error 'hive'$$);
SELECT * FROM read_as('boolean', ARRAY['True', 't', '1'], $$on_error 'hive'$$);
SELECT * FROM read_as('boolean', ARRAY['T', '0', 'yes'], $$on_error 'hive', hive_extended_boolean_literal 'true'$$);

-- Accountants' negative numbers, and percentages.
SELECT * FROM read_as('numeric', '{(12.00),5.00-,12%,12.5 %,(3%),(3)%,-4%,( 7 ),(-1),-1-,(1,1),(),%,1e2%,12%%}', $$accounting 'true'$$);
SELECT * FROM read_as('numeric(8,2)', '{"(1.234,50)","12,5%"}', $$accounting 'true', decimal_separator ',', thousands_separator '.'$$);
SELECT * FROM read_as('int', '{(12),5-,12%}', $$accounting 'true'$$);
SELECT * FROM read_as('float8', '{(0.5),12%}', $$accounting 'true'$$);
CALL over_file(E'share,balance\n12%,(5.00)\n7.5%,3.00-\n', '', $$accounting 'true'$$);
TABLE t;
