// Certificates for loopback servers, made with OpenSSL.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** Writes NAME.key and NAME.pem in `folder`. It is an authority, unless `more` options for `openssl req` say not. */
export function certify(folder, name, more = "") {
  const words = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name}
    -keyout ${name}.key -out ${name}.pem ${more}`;
  execFileSync("openssl", words.trim().split(/\s+/), { cwd: folder, stdio: "pipe" });
  return { key: readFileSync(join(folder, `${name}.key`)), cert: readFileSync(join(folder, `${name}.pem`)) };
}

/** A server's certificate for `names`, such as `IP:127.0.0.1`, signed by an `authority` in the same folder. */
export function certifyServer(folder, name, authority, names) {
  const more = `-CA ${authority}.pem -CAkey ${authority}.key -addext subjectAltName=${names}
    -addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth`;
  return certify(folder, name, more);
}
