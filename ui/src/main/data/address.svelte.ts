import type { Address } from "../../bindings/Address";
import type { Engine } from "../../bindings/Engine";
import type { PasswordChoice } from "../../bindings/PasswordChoice";

const HIGHEST_PORT = 65535;

/** The way to a database on a server, while it is being filled in. */
export class AddressForm {
  engine: Engine = $state("postgres");
  host: string = $state("");
  port: string = $state("");
  user: string = $state("");
  database: string = $state("");
  encrypt: boolean | null = $state(null);
  caFile: string | null = $state(null);
  /** The certificates of a CA file that was given before. */
  authority: string | null = $state(null);
  passwordFrom: PasswordChoice["kind"] = $state("typed");
  password: string = $state("");
  variable: string = $state("");
  passwordFile: string = $state("");

  fill(address: Address): void {
    const { engine, host, port, user, database, encrypt, caFile, authority, password } = address;
    Object.assign(this, { engine, host, port: String(port ?? ""), user, database, encrypt, caFile, authority });
    // A password that was typed for one server is not carried over to another.
    this.password = password.kind === "typed" ? password.password : "";
    if (password.kind === "variable") this.variable = password.name;
    if (password.kind === "file") this.passwordFile = password.path;
    if (password.kind !== "typed" || this.password !== "") this.passwordFrom = password.kind;
  }

  get usualPort(): string {
    return this.engine === "mysql" ? "3306" : "5432";
  }

  /** What has yet to be filled in, if anything. */
  get lacking(): string | null {
    const port = this.port.trim() || this.usualPort;
    if (this.host.trim() === "") return "Fill in the server.";
    if (!/^\d+$/.test(port) || Number(port) < 1 || Number(port) > HIGHEST_PORT) return "The port is 1 to 65535.";
    if (this.database.trim() === "") return "Fill in the database.";
    if (this.user.trim() === "") return "Fill in the user name.";
    if (this.passwordFrom === "variable" && this.variable.trim() === "") return "Name the variable.";
    return this.passwordFrom === "file" && this.passwordFile.trim() === "" ? "Choose the file." : null;
  }

  get address(): Address {
    const { engine, host, user, database } = this;
    const [caFile, authority] = this.encrypt === false ? [null, null] : [this.caFile, this.authority];
    const encrypt = this.encrypt ?? (authority === null ? null : true);
    const port = this.port.trim() === "" ? null : Number(this.port);
    return { engine, host, port, user, database, encrypt, caFile, authority, password: this.#passwordChoice() };
  }

  #passwordChoice(): PasswordChoice {
    switch (this.passwordFrom) {
      case "typed":
        return { kind: "typed", password: this.password };
      case "variable":
        return { kind: "variable", name: this.variable };
      case "file":
        return { kind: "file", path: this.passwordFile.trim() };
    }
  }
}
