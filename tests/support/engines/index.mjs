// Throwaway database servers on loopback. `Server.create` lists the options.

import { mariadb } from "./mariadb.mjs";
import { postgres } from "./postgres.mjs";
import { Server } from "./server.mjs";

export const startPostgres = (options) => Server.create(postgres, options);
export const startMariadb = (options) => Server.create(mariadb, options);

export const ENGINES = { postgres: startPostgres, mariadb: startMariadb };
