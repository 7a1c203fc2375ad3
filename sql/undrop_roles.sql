--
-- undrop() gives a table the privileges that it had, and evaluates its
-- expressions only as its owner.
--
\i test/setup.sql
CREATE ROLE regress_owner;
CREATE ROLE regress_reader;
CREATE SCHEMA theirs AUTHORIZATION regress_owner;
GRANT USAGE ON FOREIGN SERVER hive TO regress_owner;
CREATE FUNCTION grants(tbl regclass) RETURNS text[] RETURN (
    SELECT array_agg(grantee::regrole || ' ' || privilege_type ORDER BY grantee::regrole::text, privilege_type)
    FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
    WHERE oid = tbl AND privilege_type IN ('SELECT', 'INSERT'));

-- Default privileges do not apply again, neither the owner's nor the caller's.
ALTER DEFAULT PRIVILEGES GRANT INSERT ON TABLES TO PUBLIC;
ALTER DEFAULT PRIVILEGES FOR ROLE regress_owner GRANT SELECT ON TABLES TO regress_reader;
SET ROLE regress_owner;
CREATE FOREIGN TABLE theirs.pay (amount int) SERVER hive;
SELECT grants('theirs.pay');
REVOKE SELECT ON theirs.pay FROM regress_reader;
DROP FOREIGN TABLE theirs.pay;
SELECT hivefdw.undrop('pay');
SELECT grants('theirs.pay');

-- What the owner revoked from itself stays revoked.
REVOKE INSERT ON theirs.pay FROM regress_owner;
DROP FOREIGN TABLE theirs.pay;
RESET ROLE;
SELECT hivefdw.undrop('pay');
SELECT grants('theirs.pay');
ALTER DEFAULT PRIVILEGES REVOKE INSERT ON TABLES FROM PUBLIC;

-- A grant keeps its grantor, so REVOKE ... CASCADE still reaches it.
CREATE FOREIGN TABLE passed_on (a int, b int) SERVER hive;
GRANT SELECT, INSERT ON passed_on TO regress_owner WITH GRANT OPTION;
SET ROLE regress_owner;
GRANT INSERT, SELECT (a) ON passed_on TO regress_reader;
RESET ROLE;
DROP FOREIGN TABLE passed_on;
SELECT hivefdw.undrop('passed_on');
\set rights 'SELECT grants(''passed_on''), has_column_privilege(''regress_reader'', ''passed_on'', ''a'', ''SELECT'')'
:rights;
REVOKE INSERT ON passed_on FROM regress_owner CASCADE;
:rights;
SELECT grantor::regrole, grantee::regrole FROM pg_attribute, aclexplode(attacl)
WHERE attrelid = 'passed_on'::regclass;
DROP FOREIGN TABLE passed_on;

-- PostgreSQL calls an immutable function, and checks a domain, while it defines an expression.
SET ROLE regress_owner;
CREATE FUNCTION theirs.tell(what text) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
    IF current_user <> 'regress_owner' THEN
        RAISE WARNING '% ran as another role', what;
    END IF;
    RETURN 1;
END $$;
CREATE DOMAIN theirs.checked AS int CHECK (theirs.tell('a domain on ' || VALUE) = 1);
CREATE FOREIGN TABLE theirs.t (
    id int CHECK (id <> ALL ('{0}'::theirs.checked[])),
    next int GENERATED ALWAYS AS (id + theirs.tell('a generated column')) STORED,
    list theirs.checked[] DEFAULT '{7}'
) SERVER hive;
INSERT INTO theirs.t (id) VALUES (1);
DROP FOREIGN TABLE theirs.t;
RESET ROLE;

-- The owner need not be able to create the table any more.
REVOKE USAGE ON FOREIGN SERVER hive FROM regress_owner;
SELECT hivefdw.undrop('t');
SET ROLE regress_owner;
INSERT INTO theirs.t (id) VALUES (2);
INSERT INTO theirs.t (id) VALUES (0);
SELECT * FROM theirs.t ORDER BY id;
\set VERBOSITY terse
DROP FUNCTION theirs.tell;
\set VERBOSITY default
DROP FOREIGN TABLE theirs.t;
RESET ROLE;

-- The owner's code cannot take the caller's role back.
CREATE FUNCTION theirs.escape() RETURNS int LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('regress.escape', true) = 'on' THEN
        PERFORM set_config('role', 'none', false);
    END IF;
    RETURN 1;
END $$;
CREATE DOMAIN theirs.escaping AS int CHECK (theirs.escape() = 1);
CREATE FOREIGN TABLE theirs.u (id int, one int GENERATED ALWAYS AS (cardinality('{7}'::theirs.escaping[])) STORED)
    SERVER hive;
INSERT INTO theirs.u VALUES (5);
ALTER FOREIGN TABLE theirs.u OWNER TO regress_owner;
DROP FOREIGN TABLE theirs.u;
SET regress.escape = on;
SELECT hivefdw.undrop('u');
INSERT INTO theirs.u VALUES (6, 2);
SELECT * FROM theirs.u ORDER BY id;

-- Without its owner, a table comes back without its expressions.
REASSIGN OWNED BY regress_owner TO CURRENT_USER;
DROP OWNED BY regress_owner;
DROP ROLE regress_owner;
SELECT hivefdw.undrop('t');
SELECT id, next FROM theirs.t ORDER BY id;
