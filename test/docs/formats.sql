SELECT test.write('/data/events/a.json',
    text '{"id": 1, "eventType": "order", "customer": {"name": "Ann", "country": "DE"}, "tags": ["new"], "detail": {"sku": "a-7"}}');
SELECT test.write('/var/log/nginx/access.log',
    E'192.0.2.1 - - [01/May/2024:10:00:00 +0200] "GET /a HTTP/1.1" 304 - "-" "curl/8"\n');
SELECT test.write('/data/notes/3456.dat', E'1\ttwo\\nlines\t{a,b}\n\\.\n\n\n');
