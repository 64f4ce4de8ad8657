// What is particular to PostgreSQL.

import { environment, find } from "./programs.mjs";

const SETTINGS = {
  unix_socket_directories: "",
  // In the data folder, so that nothing is left in /dev/shm.
  dynamic_shared_memory_type: "mmap",
  fsync: "off",
  full_page_writes: "off",
  shared_buffers: "32MB",
  max_connections: 200,
};

// The settings make the text the same on any server, and JSON's quoting keeps each row on one line.
const ROWS = String.raw`
  SET timezone = 'UTC'; SET datestyle = 'ISO'; SET intervalstyle = 'postgres';
  SET extra_float_digits = 3; SET bytea_output = 'hex';
  SELECT format('SELECT %L, to_json(ROW(t.*)::text) FROM ONLY %s t', to_json(c.oid::regclass::text), c.oid::regclass)
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE relkind = 'r' AND nspname !~ '^(pg_|information_schema$)' \gexec`;

export const postgres = {
  name: "postgres",
  scheme: "postgres",
  ready: "database system is ready to accept",
  stopSignal: "SIGINT",
  // SIGKILL would leave its other processes and its shared memory behind.
  crashSignal: "SIGQUIT",

  install: ({ admin }, keeper) => ({
    program: find("initdb"),
    args: [
      ...["--pgdata", keeper.path("data"), "--no-sync", "--encoding=UTF8", "--locale=C.UTF-8", "--auth=scram-sha-256"],
      ...["--username", admin.user, "--pwfile", keeper.write("password", admin.password)],
    ],
    env: environment(keeper.folder, { TZ: "UTC" }),
  }),

  serve({ host, port }, keeper, { tls, timeZone, settings }) {
    const rule = `${tls === "required" ? "hostssl" : "host"} all all ${host}/32 scram-sha-256\n`;
    const all = {
      ...SETTINGS,
      timezone: timeZone,
      hba_file: keeper.write("hba.conf", rule),
      ...(tls && { ssl: "on", ssl_cert_file: keeper.path("server.pem"), ssl_key_file: keeper.path("server.key") }),
      ...settings,
      listen_addresses: host,
      port,
    };
    const args = Object.entries(all).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
    return { program: find("postgres"), args: ["-D", keeper.path("data"), ...args], env: environment(keeper.folder) };
  },

  createUser: ({ user, password }) => `CREATE ROLE ${user} LOGIN CREATEDB PASSWORD '${password}'`,

  client: ({ host, port, folder, caFile }, { user, password }, database = "postgres") => ({
    program: find("psql"),
    args: [
      ...["--no-psqlrc", "--no-password", "--quiet", "--set=ON_ERROR_STOP=1"],
      ...["--tuples-only", "--no-align", "--field-separator=\t", "--pset=null=NULL"],
      ...[`--host=${host}`, `--port=${port}`, `--username=${user}`, `--dbname=${database}`],
    ],
    env: environment(folder, {
      PGPASSWORD: password,
      PGCLIENTENCODING: "UTF8",
      PGGSSENCMODE: "disable",
      ...(caFile ? { PGSSLMODE: "verify-ca", PGSSLROOTCERT: caFile } : { PGSSLMODE: "disable" }),
    }),
  }),

  rows: (sql) => sql(ROWS),
};
