// prorm's capabilities and its 48 account tools, as its documentation gives them.

const words = (text) => text.split(/\s+/).filter(Boolean);

/** What the account holds, unless a test takes some away. `behaviour:read` is one that Keylend has no use for. */
export const USER_CAPS = words(`
  docs:read catalog:read account:read resource:read resource:provision resource:operate resource:delete
  data:read data:write migration:apply key:read key:write access:read access:write billing:read billing:manage
  team:read team:manage-members project:read project:write session:read session:manage session:manage-members
  device:read device:manage device:manage-members access-rule:read access-rule:write behaviour:read mcp:clients`);
export const ADMIN_CAPS = words("admin:dashboard admin:users admin:operations");

const MASK = words(`
  session:manage device:manage access-rule:* behaviour:* billing:manage team:manage-members mcp:clients
  device:manage-members session:manage-members admin:*`);
const DESTRUCTIVE_CAPS = words(`
  resource:delete key:write session:manage device:manage access:write data:write migration:apply billing:manage`);

export const isMasked = (cap) => MASK.includes(cap) || MASK.includes(cap.replace(/:.*/, ":*"));
export const DELEGABLE_CAPS = USER_CAPS.filter((cap) => !isMasked(cap)).sort();
export const NON_DESTRUCTIVE_CAPS = DELEGABLE_CAPS.filter((cap) => !DESTRUCTIVE_CAPS.includes(cap));

// Name, needs, arguments (`?` is optional), flags. `database` and `store` mark a tool that acts on one such resource.
const TABLE = `
  list_engines                | catalog:read         |                    |
  list_regions                | catalog:read         |                    |
  whoami                      | account:read         |                    |
  list_databases              | resource:read        |                    |
  get_database                | resource:read        | id                 | database
  list_stores                 | resource:read        |                    |
  get_store                   | resource:read        | id                 | store
  list_operations             | resource:read        |                    |
  get_operation               | resource:read        | id                 |
  create_database             | resource:provision   | name engine region? |
  create_store                | resource:provision   | name engine region? |
  update_database             | resource:operate     | id name?           | database
  backup_database             | resource:operate     | id                 | database
  resize_database             | resource:operate     | id size?           | database
  pause_database              | resource:operate     | id                 | database
  resume_database             | resource:operate     | id                 | database
  delete_database             | resource:delete      | id                 | database destructive
  delete_store                | resource:delete      | id                 | store destructive
  connect_database            | key:read             | id                 | database
  connect_store               | key:read             | id                 | store
  list_keys                   | key:read             | id                 | database
  issue_key                   | key:write            | id label?          | database
  revoke_key                  | key:write            | id keyId           | database destructive
  run_query                   | data:read data:write | id query           | database
  list_logins                 | access:read          | id                 | database
  get_access                  | access:read          | id                 | database
  list_passwordless_sessions  | access:read          | id                 | database
  create_login                | access:write         | id username?       | database
  issue_passwordless_binding  | access:write         | id host?           | database
  revoke_passwordless         | access:write         | id sessionId       | database destructive
  billing_estimate            | billing:read         |                    |
  billing_upcoming            | billing:read         |                    |
  list_teams                  | team:read            |                    |
  team_members                | team:read            | team               |
  invite_member               | team:manage-members  | team email?        |
  team_projects               | project:read         | team               |
  attach_resource             | project:write        | project? resource? |
  list_sessions               | session:read         |                    |
  revoke_session              | session:manage       | id                 | destructive
  lockdown                    | session:manage       |                    | destructive stepUp
  list_devices                | device:read          |                    |
  revoke_device               | device:manage        | id                 | destructive stepUp
  list_access_rules           | access-rule:read     |                    |
  add_access_rule             | access-rule:write    | cidr?              | stepUp
  admin_stats                 | admin:dashboard      |                    | stepUp
  admin_find_user             | admin:users          | email?             | stepUp
  admin_user_sessions         | admin:users          | user?              | stepUp
  admin_operations            | admin:operations     |                    | stepUp`;

export const ACCOUNT_TOOLS = TABLE.trim()
  .split("\n")
  .map((line) => line.split("|").map(words))
  .map(([[name], needs, takes, flags]) => ({
    name: `prorm_${name}`,
    needs,
    takes,
    actsOn: flags.find((flag) => flag === "database" || flag === "store"),
    destructive: flags.includes("destructive"),
    stepUp: flags.includes("stepUp"),
    staff: name.startsWith("admin_"),
  }));

/** The entry in `tools/list`. Its wording shows that a schema came from the service. */
export function describe({ name, takes, destructive }) {
  const names = [...takes, ...(destructive ? ["confirm?"] : [])].map((one) => one.replace("?", ""));
  const property = (one) => ({
    type: one === "query" && takes.includes("id") ? "object" : "string",
    description: `The service's ${one}.`,
  });
  return {
    name,
    description: `The service's ${name}.`,
    inputSchema: {
      type: "object",
      properties: Object.fromEntries(names.map((one) => [one, property(one)])),
      required: takes.filter((one) => !one.endsWith("?")),
    },
    ...(destructive && { annotations: { destructiveHint: true } }),
  };
}
