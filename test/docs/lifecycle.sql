SELECT test.write('/data/details/a.txt', E'1,ann\n');
SELECT test.write('/incoming/data1.txt', E'2,bob\n');
SELECT test.write('/incoming/week/monday.txt', E'3,cy\n');
SELECT test.write('/data/old/june/a.txt', E'4,di\n'), test.write('/data/calls/day=2024-05-01/a.txt', E'5,ed\n');
