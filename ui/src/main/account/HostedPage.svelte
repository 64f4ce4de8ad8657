<!-- @component Choosing access for an assistant that reaches prorm directly, with no Keylend in between. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { Choices } from "../../bindings/Choices";
  import { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import { Draft } from "../connect/draft.svelte";
  import TermsForm from "../connect/TermsForm.svelte";
  import { model } from "../model.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import { TokenLimit } from "./limit.svelte";
  import LimitQuestion from "./LimitQuestion.svelte";

  const { choices, resumed }: { choices: Choices; resumed?: Draft } = $props();

  const draft = untrack(() => resumed ?? Draft.hosted(choices));
  const action = new Action();
  const limit = new TokenLimit(action);

  async function create(): Promise<void> {
    const name = draft.name.trim();
    model.go({ page: "hosted-token", name, hosted: await owner.createHostedToken(name, draft.terms) });
  }
</script>

<Page title="Choose access for a hosted assistant" problem={action.problem} waiting={action.busy}>
  <Notice
    tone="neutral"
    title="Keylend can't ask you before it acts"
    detail="It goes straight to prorm, so nothing that deletes or overwrites is offered. What it reads is sent to whoever runs it, and won't appear in History."
  />
  <TermsForm {draft} named {action} />
  {#snippet footer()}
    <span class="leading small muted" role="status">{draft.lacking}</span>
    <button onclick={() => model.go({ page: "apps" })}>Cancel</button>
    <button
      class="primary"
      disabled={action.busy || draft.lacking !== null}
      onclick={() => limit.run(draft.terms, null, create)}
    >
      Create token
    </button>
  {/snippet}
</Page>

<LimitQuestion {limit} {draft} />
