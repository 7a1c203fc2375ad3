--
-- RegexSerDe and the SerDes for JSON, and the logs that Athena users read.
--
\i test/setup.sql
\pset format unaligned
\pset footer off
\pset null NULL

-- A load balancer's log, in which a request may have no target.
SELECT test.write('alb/a.log', $$h2 2024-05-01T10:00:00.000001Z 192.0.2.1:50 10.0.0.1:80 0.001 200 "GET https://a/b HTTP/2.0" "curl/8 (x)"
H2 2024-05-01T10:00:01.000001Z 192.0.2.2:51 - -1 - "- - - " "-" newer fields
cut short
$$);
SELECT hivefdw.hiveql($$
  CREATE EXTERNAL TABLE alb (type string, time string, client_ip string, client_port int, target_ip string, target_port int,
                             seconds double, status int, verb string, url string, agent string)
  ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe'
  WITH SERDEPROPERTIES ('serialization.format' = '1', 'input.regex.case.insensitive' = 'true', 'input.regex' =
    '(h\\p{Digit}) ([\\w-:.]*) ([^ ]*):([0-9]*) ([^ ]*)[:-]([0-9]*) ([-.0-9]*) (|[-0-9]*) \"([^ ]*) (.*) (?:- |[^ ]*)\"\\u0020\"([^\"]*)\" ?(?:.*)?')
  LOCATION '@scratch@/alb'$$);
SELECT * FROM alb;
SELECT hivefdw.show_create_table('alb');
ALTER FOREIGN TABLE alb OPTIONS (SET pattern '(?i)(\w)[-:](.)(.)(.)(.)(.)(.)(.)(.)(.)(.);');
SELECT hivefdw.show_create_table('alb');
SELECT hivefdw.hiveql($$ALTER TABLE alb SET SERDEPROPERTIES ('input.regex' = '(\\Q[\\E)(.)')$$);
SELECT hivefdw.hiveql($$ALTER TABLE alb SET SERDEPROPERTIES ('input.regex.case.insensitive' = 'false')$$);
SELECT hivefdw.show_create_table('alb');
SELECT hivefdw.hiveql($$ALTER TABLE alb SET SERDEPROPERTIES ('input.regex' = '([a-z&&[^b]])')$$);
SELECT hivefdw.hiveql($$CREATE TABLE t (a int) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe'$$);

-- The logs of a content network and of network flows are delimited, under headers.
SELECT test.write('cdn/a', E'#Version: 1.0\n#Fields: date time sc-bytes\n2024-05-01\t10:00:00\t512\n'),
       test.write('flows/a', E'version interface-id srcport log-status\n2 eni-1 443 OK\n2 eni-1 - NODATA\n');
SELECT FROM hivefdw.hiveql($$
  CREATE EXTERNAL TABLE cdn (`date` date, time string, bytes bigint) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'
  LOCATION '@scratch@/cdn' TBLPROPERTIES ('skip.header.line.count' = '2');
  CREATE EXTERNAL TABLE flows (version int, interface_id string, srcport int, log_status string, vpc_id string)
  ROW FORMAT DELIMITED FIELDS TERMINATED BY ' ' LOCATION '@scratch@/flows' TBLPROPERTIES ("skip.header.line.count" = "1")$$);
SELECT * FROM cdn;
SELECT * FROM flows;

-- JSON.
SELECT test.write('events/a', $${"eventTime":"2024-05-01T10:00:00Z","@type":"a","a.b":1,"user":{"userName":"ann","ids":[1]},"raw":{"k":1}}
oops
$$);
SELECT hivefdw.hiveql($$
  CREATE EXTERNAL TABLE events (eventTime timestamp, kind string, a_b int, `user` struct<userName:string,ids:array<int>>, raw string)
  ROW FORMAT SERDE 'org.openx.data.jsonserde.JsonSerDe'
  WITH SERDEPROPERTIES ('mapping.kind' = '@type', 'dots.in.keys' = 'true', 'mapping.username' = 'userName',
                        'ignore.malformed.json' = 'true', 'use.null.for.invalid.data' = 'false')
  LOCATION '@scratch@/events'$$);
SELECT * FROM events;
SELECT hivefdw.show_create_table('events');
SELECT hivefdw.hiveql($$ALTER TABLE events SET SERDEPROPERTIES ('ignore.malformed.json' = 'false')$$);
SELECT count(*) FROM events;
SELECT hivefdw.hiveql($$CREATE TABLE t (s struct<a:int>) ROW FORMAT SERDE 'org.openx.data.jsonserde.JsonSerDe'
                        WITH SERDEPROPERTIES ('mapping.a' = 'b')$$);

SELECT hivefdw.hiveql($$
  CREATE TABLE kept (at timestamp, tags array<string>, m map<string,int>) PARTITIONED BY (day date) STORED AS JSONFILE
  LOCATION '@scratch@/kept' TBLPROPERTIES ('timestamp.formats' = 'millis');
  ALTER TABLE kept ADD COLUMNS (n int);
  CREATE TABLE twin LIKE kept$$);
INSERT INTO kept VALUES ('2024-05-01 10:00', '{a}', '{"k": 1}', 1, '2024-05-01');
SELECT test.sh('cat kept/*/part-*'), test.write('kept/day=2024-05-02/a', text '{"at":1714557600000}');
SELECT * FROM kept ORDER BY day;
SELECT hivefdw.show_create_table('kept');

CREATE FOREIGN TABLE dumped (a int) SERVER hive OPTIONS (format 'copy');
SELECT hivefdw.show_create_table('dumped');
SELECT hivefdw.hiveql('CREATE TABLE dumped_too LIKE dumped');
