import type { AccountToken } from "../../bindings/AccountToken";
import type { Terms } from "../../bindings/Terms";
import type { Action } from "../../shared/action.svelte";
import { owner } from "../commands";
import { model } from "../model.svelte";
import { ACCOUNT } from "./describe";

/** At its limit, prorm ends an old token for each new one without a word. So the person is asked first. */
export class TokenLimit {
  question: { displaced: AccountToken; proceed: () => void } | null = $state.raw(null);
  readonly #action: Action;

  constructor(action: Action) {
    this.#action = action;
  }

  /** `accessId` names the access whose token `grant` replaces, if there is one. */
  run(terms: Terms, accessId: string | null, grant: () => Promise<void>): void {
    const mints = terms.sources.includes(ACCOUNT) && model.overview.account?.managesTokens;
    void this.#action.run(async () => {
      const displaced = mints && (await owner.displacedToken(accessId));
      if (displaced) this.question = { displaced, proceed: () => void this.#action.run(grant) };
      else await grant();
    });
  }
}
