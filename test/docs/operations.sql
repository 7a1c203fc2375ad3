CREATE FOREIGN TABLE visits (person int, page text) SERVER hive;
INSERT INTO visits VALUES (42, '/'), (43, '/');
