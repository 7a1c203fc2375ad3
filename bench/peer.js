// Runs SQL in DuckDB 2 or ClickHouse, whose makers publish them as npm packages.
//
// usage: node peer.js duckdb|clickhouse THREADS
//
// It reads a statement up to a line that says END, and prints the rows with tabs
// between their fields, and then a closing line.  It exits at the first error.
"use strict";

const readline = require("readline");

async function duckdb(threads) {
  const { DuckDBInstance } = require("@duckdb/node-api");
  const instance = await DuckDBInstance.create(":memory:", {
    threads,
    autoinstall_known_extensions: "false",
  });
  const connection = await instance.connect();

  return async (sql) => {
    const rows = (await connection.runAndReadAll(sql)).getRows();
    return rows.map((row) => row.join("\t") + "\n").join("");
  };
}

async function clickhouse(threads) {
  const { Session } = require("chdb");
  const session = new Session();

  // These caches would answer a repeated query without reading its files.
  session.query("SET use_cache_for_count_from_files = 0, use_query_condition_cache = 0, " +
                `max_threads = ${Number(threads)}`);
  return async (sql) => session.query(sql.replace(/;\s*$/, ""), "TSV");
}

async function serve(engine, threads) {
  const run = await { duckdb, clickhouse }[engine](threads);
  let sql = "";

  for await (const line of readline.createInterface({ input: process.stdin })) {
    if (line === "END") {
      process.stdout.write(await run(sql) + "--end of output--\n");
      sql = "";
    } else {
      sql += line + "\n";
    }
  }
}

serve(...process.argv.slice(2)).catch((error) => {
  console.log(String(error));
  process.exit(1);
});
