"""A wholesaler's eight tables, and 22 queries on them with the shapes of TPC-H's."""

# The rows at scale factor 1.  The last two tables do not grow.
ROWS = {"item": 6_000_000, "sale": 1_500_000, "stock": 800_000, "product": 200_000,
        "buyer": 150_000, "vendor": 10_000, "country": 25, "zone": 5}


def draw(salt: int, below: object, row: str = "g") -> str:
    """SQL for a number from 0 up to "below" that depends only on the row and the salt."""
    return f"((hashint8extended({row}, {salt}) & 2147483647) % {below})"


def word(salt: int, words: str, row: str = "g") -> str:
    return f"(ARRAY{words.split()})[1 + {draw(salt, len(words.split()), row)}]"


def remark(salt: int, length: int) -> str:
    words = "late fragile urgent boxed repeat damaged call first weekend dock refund gate"
    return " || ' ' || ".join(word(salt + i, words) for i in range(length))


def money(salt: int, below: int) -> str:
    return f"{draw(salt, below * 100)} * 0.01"


MONEY = "decimal(12,2)"
COLORS = "amber teal olive coral slate ivory plum rust sand moss jade ruby onyx pearl mint ash"
SALE = "(g + 3) / 4"
SOLD = f"date '2018-01-01' + {draw(1, 2400, SALE)}::int"
PRODUCT = draw(2, "{product}")

# Each column has a name, a type and its value in row g.  {table} is that table's size.
TABLES = {
    "zone": [("z_id", "int", "g"), ("z_name", "text", "'zone ' || g")],
    "country": [("c_id", "int", "g"), ("c_name", "text", "'country ' || chr(96 + g)"),
                ("c_zone", "int", "1 + g % 5")],
    "vendor": [("v_id", "int", "g"), ("v_name", "text", "'vendor ' || g"),
               ("v_country", "int", "1 + g % 25"), ("v_balance", MONEY, money(3, 9000)),
               ("v_note", "text", remark(10, 12))],
    "buyer": [("b_id", "int", "g"), ("b_name", "text", "'buyer ' || g"),
              ("b_country", "int", f"1 + {draw(4, 25)}"),
              ("b_phone", "text", f"(10 + {draw(4, 25)}) || '-' || {draw(5, 9999999)}"),
              ("b_balance", MONEY, money(6, 9000)),
              ("b_trade", "text", word(7, "cafe hotel school garage clinic")),
              ("b_note", "text", remark(30, 14))],
    "product": [("p_id", "int", "g"),
                ("p_name", "text", f"{word(8, COLORS)} || ' ' || {word(9, COLORS)} || ' ' || g"),
                ("p_brand", "int", draw(50, 25)),
                ("p_kind", "text", f"{word(51, 'bulk mini eco pro gift plain')} || ' ' || "
                                   + word(52, "oak tin glass wool clay")),
                ("p_size", "int", f"1 + {draw(53, 50)}"), ("p_pack", "int", draw(54, 40)),
                ("p_note", "text", remark(60, 8))],
    "stock": [("k_product", "int", "(g + 3) / 4"),
              ("k_vendor", "int", "1 + ((g + 3) / 4 + g % 4 * ({vendor} / 4 + 1)) % {vendor}"),
              ("k_units", "int", draw(55, 9999)), ("k_cost", MONEY, money(56, 1000)),
              ("k_note", "text", remark(70, 18))],
    "sale": [("s_id", "int", "g"),
             ("s_buyer", "int", "1 + " + draw(57, "({buyer} * 2 / 3)") + " * 3 / 2"),
             ("s_state", "text", word(58, "open done")), ("s_total", MONEY, money(59, 400000)),
             ("s_day", "date", f"date '2018-01-01' + {draw(1, 2400)}::int"),
             ("s_rank", "int", f"1 + {draw(90, 5)}"), ("s_note", "text", remark(100, 10))],
    "item": [("i_sale", "int", SALE), ("i_product", "int", f"1 + {PRODUCT}"),
             ("i_vendor", "int",
              f"1 + (1 + {PRODUCT} + {draw(91, 4)} * ({{vendor}} / 4 + 1)) % {{vendor}}"),
             ("i_units", "int", f"1 + {draw(92, 50)}"), ("i_price", MONEY, money(93, 90000)),
             ("i_rebate", MONEY, f"{draw(94, 11)} * 0.01"),
             ("i_duty", MONEY, f"{draw(95, 9)} * 0.01"),
             ("i_fate", "text", word(96, "kept kept back lost")),
             ("i_sent", "date", f"{SOLD} + {draw(97, 120)}::int"),
             ("i_due", "date", f"{SOLD} + 30 + {draw(98, 60)}::int"),
             ("i_came", "date", f"{SOLD} + 1 + ({draw(97, 120)} + {draw(99, 30)})::int"),
             ("i_carrier", "text", word(110, "van bike barge train plane drone post")),
             ("i_note", "text", remark(120, 7))],
}

NET = "i_price * (1 - i_rebate)"


def during(column: str, start: str, end: str) -> str:
    return f"{column} >= date '{start}-01' AND {column} < date '{end}-01'"


# Each comes at the place of the TPC-H query whose shape it has.
QUERIES = [
    f"""SELECT i_fate, i_carrier, sum(i_units), sum(i_price), sum({NET}), sum({NET} * (1 + i_duty)),
        avg(i_units), count(*) FROM item WHERE i_sent < date '2024-08-01'
        GROUP BY 1, 2 ORDER BY 1, 2""",
    """SELECT v_balance, v_id, c_name, p_id FROM product JOIN stock ON k_product = p_id
        JOIN vendor ON v_id = k_vendor JOIN country ON c_id = v_country JOIN zone ON z_id = c_zone
        WHERE p_size = 7 AND p_kind LIKE '%glass' AND z_name = 'zone 2' AND k_cost = (
            SELECT min(k.k_cost) FROM stock k JOIN vendor v ON v.v_id = k.k_vendor
            JOIN country c ON c.c_id = v.v_country JOIN zone z ON z.z_id = c.c_zone
            WHERE k.k_product = p_id AND z.z_name = 'zone 2')
        ORDER BY 1 DESC, 2, 4 LIMIT 100""",
    f"""SELECT s_id, s_day, sum({NET}) FROM item JOIN sale ON s_id = i_sale
        JOIN buyer ON b_id = s_buyer
        WHERE b_trade = 'hotel' AND s_day < date '2021-04-10' AND i_sent > date '2021-04-10'
        GROUP BY 1, 2 ORDER BY 3 DESC, 1 LIMIT 10""",
    f"""SELECT s_rank, count(*) FROM sale WHERE {during('s_day', '2020-02', '2020-05')}
        AND EXISTS (SELECT 1 FROM item WHERE i_sale = s_id AND i_came > i_due)
        GROUP BY 1 ORDER BY 1""",
    f"""SELECT c_name, sum({NET}) FROM item JOIN sale ON s_id = i_sale JOIN buyer ON b_id = s_buyer
        JOIN vendor ON v_id = i_vendor AND v_country = b_country JOIN country ON c_id = v_country
        JOIN zone ON z_id = c_zone
        WHERE z_name = 'zone 3' AND {during('s_day', '2020-01', '2021-01')}
        GROUP BY 1 ORDER BY 2 DESC""",
    f"""SELECT sum(i_price * i_rebate) FROM item WHERE {during('i_sent', '2022-01', '2023-01')}
        AND i_rebate BETWEEN 0.015 AND 0.045 AND i_units > 26""",
    f"""SELECT a.c_name, b.c_name, extract(year FROM i_sent), sum({NET})
        FROM item JOIN vendor ON v_id = i_vendor JOIN sale ON s_id = i_sale
        JOIN buyer ON b_id = s_buyer JOIN country a ON a.c_id = v_country
        JOIN country b ON b.c_id = b_country WHERE {during('i_sent', '2021-01', '2023-01')}
        AND (a.c_name = 'country d' AND b.c_name = 'country k'
            OR a.c_name = 'country k' AND b.c_name = 'country d')
        GROUP BY 1, 2, 3 ORDER BY 1, 2, 3""",
    f"""SELECT extract(year FROM s_day), sum({NET}),
        sum(CASE WHEN a.c_name = 'country e' THEN {NET} ELSE 0 END)
        FROM item JOIN product ON p_id = i_product JOIN vendor ON v_id = i_vendor
        JOIN sale ON s_id = i_sale JOIN buyer ON b_id = s_buyer JOIN country a ON a.c_id = v_country
        JOIN country b ON b.c_id = b_country JOIN zone ON z_id = b.c_zone
        WHERE z_name = 'zone 1' AND p_kind = 'eco wool' AND p_size <= 10
        AND {during('s_day', '2021-01', '2023-01')} GROUP BY 1 ORDER BY 1""",
    f"""SELECT c_name, extract(year FROM s_day), sum({NET} - k_cost * i_units)
        FROM item JOIN product ON p_id = i_product JOIN vendor ON v_id = i_vendor
        JOIN stock ON k_product = i_product AND k_vendor = i_vendor JOIN sale ON s_id = i_sale
        JOIN country ON c_id = v_country WHERE p_name LIKE '% teal%' GROUP BY 1, 2 ORDER BY 1, 2""",
    f"""SELECT b_id, b_name, b_phone, c_name, b_note, sum({NET}) FROM item
        JOIN sale ON s_id = i_sale JOIN buyer ON b_id = s_buyer JOIN country ON c_id = b_country
        WHERE i_fate = 'back' AND {during('s_day', '2019-06', '2019-09')}
        GROUP BY 1, 2, 3, 4, 5 ORDER BY 6 DESC, 1 LIMIT 20""",
    """SELECT k_product, sum(k_cost * k_units) FROM stock JOIN vendor ON v_id = k_vendor
        JOIN country ON c_id = v_country WHERE c_name = 'country g' GROUP BY 1
        HAVING sum(k_cost * k_units) > (SELECT 3 * avg(k_cost * k_units) FROM stock
            JOIN vendor ON v_id = k_vendor JOIN country ON c_id = v_country
            WHERE c_name = 'country g') ORDER BY 2 DESC, 1""",
    f"""SELECT i_carrier, sum(CASE WHEN s_rank < 3 THEN 1 ELSE 0 END), count(*)
        FROM sale JOIN item ON i_sale = s_id WHERE i_carrier IN ('barge', 'drone')
        AND i_came > i_due AND i_sent < i_due AND {during('i_came', '2020-01', '2021-01')}
        GROUP BY 1 ORDER BY 1""",
    """SELECT sales, count(*) FROM (SELECT b_id, count(nullif(s_id, 0)) AS sales FROM buyer
        LEFT JOIN sale ON s_buyer = b_id AND s_note NOT LIKE 'urgent%refund%' GROUP BY 1) AS counts
        GROUP BY 1 ORDER BY 2 DESC, 1""",
    f"""SELECT sum(CASE WHEN p_kind LIKE 'gift%' THEN {NET} ELSE 0 END), sum({NET})
        FROM item JOIN product ON p_id = i_product
        WHERE {during('i_sent', '2021-11', '2021-12')}""",
    f"""WITH earned AS (SELECT i_vendor, sum({NET}) AS net FROM item
            WHERE {during('i_sent', '2022-04', '2022-07')} GROUP BY 1)
        SELECT v_id, v_name, net FROM vendor JOIN earned ON i_vendor = v_id
        WHERE net = (SELECT max(net) FROM earned) ORDER BY 1""",
    """SELECT p_brand, p_kind, p_size, count(DISTINCT k_vendor)
        FROM stock JOIN product ON p_id = k_product
        WHERE p_brand <> 4 AND p_kind NOT LIKE 'mini%' AND p_size IN (2, 5, 11, 17, 28, 31, 40, 47)
        AND k_vendor NOT IN (SELECT v_id FROM vendor WHERE v_note LIKE 'late%damaged%refund')
        GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3""",
    """SELECT sum(i_price) FROM item JOIN product ON p_id = i_product
        WHERE p_brand = 12 AND p_pack = 9
        AND i_units * 4 < (SELECT avg(i.i_units) FROM item i WHERE i.i_product = p_id)""",
    """SELECT b_name, s_id, s_day, s_total, sum(i_units) FROM item JOIN sale ON s_id = i_sale
        JOIN buyer ON b_id = s_buyer
        WHERE s_id IN (SELECT i_sale FROM item GROUP BY 1 HAVING sum(i_units) > 190)
        GROUP BY 1, 2, 3, 4 ORDER BY 4 DESC, 2 LIMIT 100""",
    f"""SELECT sum({NET}) FROM item JOIN product ON p_id = i_product
        WHERE i_carrier IN ('plane', 'van') AND i_fate = 'lost'
        AND (p_brand = 3 AND p_pack IN (1, 2, 3, 4) AND i_units <= 10 AND p_size <= 20
            OR p_brand = 8 AND p_pack IN (5, 6, 7, 8) AND i_units BETWEEN 11 AND 25 AND p_size <= 30
            OR p_brand = 21 AND p_pack IN (9, 10, 11, 12) AND i_units > 25 AND p_size <= 40)""",
    f"""SELECT v_id, v_name FROM vendor JOIN country ON c_id = v_country WHERE c_name = 'country m'
        AND v_id IN (SELECT k_vendor FROM stock
            WHERE k_product IN (SELECT p_id FROM product WHERE p_name LIKE 'moss%' AND p_size < 9)
            AND k_units > (SELECT 2 * sum(i_units) FROM item WHERE i_product = k_product
                AND i_vendor = k_vendor AND {during('i_sent', '2020-01', '2021-01')}))
        ORDER BY 1""",
    """SELECT v_id, count(*) FROM item a JOIN vendor ON v_id = a.i_vendor
        JOIN sale ON s_id = a.i_sale JOIN country ON c_id = v_country
        WHERE s_state = 'done' AND a.i_came > a.i_due AND c_name = 'country t'
        AND EXISTS (SELECT 1 FROM item b WHERE b.i_sale = a.i_sale AND b.i_vendor <> a.i_vendor)
        AND NOT EXISTS (SELECT 1 FROM item c WHERE c.i_sale = a.i_sale
            AND c.i_vendor <> a.i_vendor AND c.i_came > c.i_due)
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 100""",
    """SELECT substring(b_phone, 1, 2), count(*), sum(b_balance) FROM buyer
        WHERE substring(b_phone, 1, 2) IN ('11', '14', '15', '20', '26', '27', '33')
        AND b_balance * 100 > (SELECT avg(b_balance * 100) FROM buyer WHERE b_balance > 100)
        AND NOT EXISTS (SELECT 1 FROM sale WHERE s_buyer = b_id) GROUP BY 1 ORDER BY 1""",
]
