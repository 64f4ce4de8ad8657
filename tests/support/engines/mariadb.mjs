// What is particular to MariaDB.

import { environment, find } from "./programs.mjs";

const STORAGE = {
  innodb_buffer_pool_size: "32M",
  innodb_log_file_size: "16M",
  innodb_flush_method: "nosync",
  // Written at each commit, which is enough to survive a crash of the server alone.
  innodb_flush_log_at_trx_commit: 2,
  // Servers side by side would use up the system's allowance.
  innodb_use_native_aio: 0,
  debug_no_sync: 1,
};
const SETTINGS = {
  ...STORAGE,
  aria_pagecache_buffer_size: "8M",
  key_buffer_size: "1M",
  character_set_server: "utf8mb4",
  skip_name_resolve: 1,
  max_connections: 200,
};

const TABLES = `SELECT JSON_QUOTE(table_name) FROM information_schema.tables
  WHERE table_schema = DATABASE() AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')`;
const COLUMNS = `SELECT JSON_ARRAY(table_name, column_name, data_type) FROM information_schema.columns
  WHERE table_schema = DATABASE() ORDER BY ordinal_position`;

const flags = (settings) => Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
const quoted = (name) => `\`${name.replaceAll("`", "``")}\``;
const parsed = (output) => output.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));

/** Text that differs whenever the value does. A FLOAT's own text has only six digits. */
function exactText([, name, type]) {
  if (/binary|blob|^bit$|geometry|point|linestring|polygon/.test(type)) return `HEX(${quoted(name)})`;
  return `CONCAT(${type === "float" ? `CAST(${quoted(name)} AS DOUBLE)` : quoted(name)})`;
}

export const mariadb = {
  name: "mariadb",
  scheme: "mysql",
  ready: "ready for connections",
  stopSignal: "SIGTERM",
  crashSignal: "SIGKILL",

  install({ admin, host }, keeper) {
    // Accounts can't be made during installation until the privilege tables are loaded.
    const accounts = `FLUSH PRIVILEGES;
      GRANT ALL ON *.* TO ${admin.user}@'${host}' IDENTIFIED BY '${admin.password}' WITH GRANT OPTION;\n`;
    return {
      program: find("mariadb-install-db"),
      args: [
        ...["--no-defaults", `--datadir=${keeper.path("data")}`, "--skip-test-db", "--skip-name-resolve"],
        ...[`--extra-file=${keeper.write("accounts.sql", accounts)}`, ...flags(STORAGE)],
      ],
      env: environment(keeper.folder),
    };
  },

  serve({ host, port }, keeper, { tls, timeZone, settings }) {
    const all = {
      ...SETTINGS,
      datadir: keeper.path("data"),
      socket: keeper.path("socket"),
      pid_file: keeper.path("pid"),
      ...(tls ? { ssl_cert: keeper.path("server.pem"), ssl_key: keeper.path("server.key") } : { ssl: 0 }),
      ...(tls === "required" && { require_secure_transport: 1 }),
      ...settings,
      bind_address: host,
      port,
    };
    // As the system's zone, since a new server has no table of zones by name.
    const env = environment(keeper.folder, { TZ: timeZone });
    return { program: find("mariadbd"), args: ["--no-defaults", ...flags(all)], env };
  },

  createUser: ({ user, password, host }) =>
    `GRANT ALL ON \`test\\_%\`.* TO ${user}@'${host}' IDENTIFIED BY '${password}'`,

  client: ({ host, port, folder, caFile }, { user, password }, database) => ({
    program: find("mariadb"),
    args: [
      ...["--no-defaults", "--default-character-set=utf8mb4", "--max-allowed-packet=1G"],
      ...["--batch", "--raw", "--binary-mode", "--skip-column-names"],
      ...["--protocol=tcp", `--host=${host}`, `--port=${port}`, `--user=${user}`],
      caFile ? `--ssl-ca=${caFile}` : "--skip-ssl",
      ...(database ? [database] : []),
    ],
    env: environment(folder, { MYSQL_PWD: password }),
  }),

  rows(sql) {
    const columns = parsed(sql(COLUMNS));
    const selects = parsed(sql(TABLES)).map((table) => {
      const values = columns.filter(([owner]) => owner === table).map(exactText);
      const inUtf8 = values.map((value) => `CONVERT(${value} USING utf8mb4)`);
      const name = Buffer.from(JSON.stringify(table)).toString("hex");
      return `SELECT X'${name}', JSON_ARRAY(${inUtf8}) FROM ${quoted(table)};`;
    });
    return sql(`SET time_zone = '+00:00'; ${selects.join("\n")}`);
  },
};
