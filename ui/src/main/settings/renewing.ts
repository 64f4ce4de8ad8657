import type { AccessView } from "../../bindings/AccessView";
import { ACCOUNT } from "../account/describe";
import { owner } from "../commands";
import { model } from "../model.svelte";

/** Gives nothing if it opened the access's page instead, which asks before prorm ends another token to make room. */
export async function renewOrOpen(id: string): Promise<AccessView | null> {
  const mints = model.access(id)?.terms.sources.includes(ACCOUNT) && model.overview.account?.managesTokens;
  if (!mints || !(await owner.displacedToken(id))) return model.after(owner.renew(id));
  model.go({ page: "access", id });
  return null;
}
