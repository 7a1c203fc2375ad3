SELECT test.write('/data/staff/may.csv',
    E'Staff, May 2024\r\n\r\nName;ID;Hired;Pay\r\nZoë Ek;1;01/02/2019;1.200,50\r\nBo Li;2;13/12/2021;N/A\r\n');
SELECT test.write('/data/visits/day=2024-05-01/part-0', E'1\001a\002b\001os\003linux\n');
SELECT test.write('/data/visits/day=2024-05-02/part-0', E'2\001\001\\N\n');
SELECT test.write('/data/stock/a.csv', E'item,qty\nfig,10\nlime,few\n');
SELECT test.write('/data/orders/year=2024/a.csv', E'Order ID,Agent,Total\n1,007,12.50\n');
SELECT test.write('/var/log/nginx/access.log-20240501',
    E'192.0.2.1 - - [01/May/2024:10:00:00 +0200] "GET /a HTTP/1.1" 200 512 "-" "a \\"b\\" (X11; Linux)"\n'
    '192.0.2.2 - ann [01/May/2024:10:00:01 +0200] "GET /b HTTP/1.1" 304 - "-" "curl/8"\n');
SELECT test.sh('gzip /var/log/nginx/access.log-20240501');
SELECT test.write('/data/clicks/eu/logs/2024/05/01/a', E'1\n');
