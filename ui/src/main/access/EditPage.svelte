<script lang="ts">
  import { onMount, untrack } from "svelte";
  import type { AccessView } from "../../bindings/AccessView";
  import type { Choices } from "../../bindings/Choices";
  import { Action } from "../../shared/action.svelte";
  import { ACCOUNT } from "../account/describe";
  import { TokenLimit } from "../account/limit.svelte";
  import LimitQuestion from "../account/LimitQuestion.svelte";
  import { owner } from "../commands";
  import { Draft } from "../connect/draft.svelte";
  import TermsForm from "../connect/TermsForm.svelte";
  import { model } from "../model.svelte";
  import Page from "../parts/Page.svelte";
  import { intake } from "../sheets/intake.svelte";

  const { access, choices, resumed }: { access: AccessView; choices: Choices; resumed?: Draft } = $props();

  const draft = untrack(() => resumed ?? new Draft(choices, access.name, access));
  onMount(() => intake.tickIn(draft));
  const action = new Action();
  const limit = new TokenLimit(action);
  const named = $derived(access.holder.kind === "pasted");

  async function save(): Promise<void> {
    model.showGranted(await model.after(owner.edit(access.id, named ? draft.name : null, draft.terms)));
  }
</script>

<Page
  title="Edit {access.name}'s access"
  problem={action.problem}
  waiting={action.busy && (draft.sharesAccount || access.terms.sources.includes(ACCOUNT))}
>
  <TermsForm {draft} {named} {action} />
  {#snippet footer()}
    <span class="leading small muted" role="status">{draft.lacking ?? "Changes apply to its very next request."}</span>
    <button onclick={() => model.go({ page: "access", id: access.id })}>Cancel</button>
    <button
      class="primary"
      disabled={action.busy || draft.lacking !== null}
      onclick={() => limit.run(draft.terms, access.id, save)}
    >
      Save
    </button>
  {/snippet}
</Page>

<LimitQuestion {limit} {draft} />
