<!-- @component Choosing access, then reading what it means. With no `app`, it ends in a token to paste. -->
<script lang="ts">
  import { onMount, untrack } from "svelte";
  import type { AppView } from "../../bindings/AppView";
  import type { Choices } from "../../bindings/Choices";
  import type { Summary } from "../../bindings/Summary";
  import { Action } from "../../shared/action.svelte";
  import { TokenLimit } from "../account/limit.svelte";
  import LimitQuestion from "../account/LimitQuestion.svelte";
  import { owner } from "../commands";
  import ImportOffer from "../import/ImportOffer.svelte";
  import { model } from "../model.svelte";
  import Page from "../parts/Page.svelte";
  import { intake } from "../sheets/intake.svelte";
  import { Draft } from "./draft.svelte";
  import QuitFirst from "./QuitFirst.svelte";
  import Review from "./Review.svelte";
  import TermsForm from "./TermsForm.svelte";

  interface Props {
    app: AppView | undefined;
    choices: Choices;
    resumed?: Draft;
    /** The token is for an app that reaches Keylend at its address. */
    byAddress?: boolean;
  }
  const { app, choices, resumed, byAddress = false }: Props = $props();

  const draft = untrack(() => resumed ?? new Draft(choices, app?.name ?? ""));
  onMount(() => intake.tickIn(draft));
  const action = new Action();
  const limit = new TokenLimit(action);
  let summary: Summary | null = $state.raw(null);
  const mustQuit = $derived(app !== undefined && app.mustQuit && app.running);

  async function review(): Promise<void> {
    summary = await owner.summarise(app?.id ?? null, draft.name, draft.terms);
  }

  async function connect(): Promise<void> {
    if (app) return model.showGranted(await model.after(owner.connect(app.id, draft.terms)));
    const issued = await model.after(owner.createToken(draft.name, draft.terms));
    model.go({ page: "token", issued, remote: byAddress ? (await owner.sharing(issued.token)).settings : null });
  }

  function back(): void {
    summary = null;
    action.problem = null;
  }
</script>

{#if summary}
  <Page
    title="Ready to connect {draft.name.trim()}"
    subtitle={app
      ? "Keylend will back up its settings, then add itself to them."
      : "Next, Keylend gives you settings to paste into it."}
    problem={action.problem}
    waiting={action.busy && draft.sharesAccount}
  >
    {#if app && mustQuit}<QuitFirst {app} />{/if}
    <Review {summary} />
    {#snippet footer()}
      <button onclick={back}>Back</button>
      <button
        class={{ primary: !mustQuit }}
        disabled={action.busy}
        onclick={() => limit.run(draft.terms, model.accessOf(app)?.id ?? null, connect)}
      >
        {#if !app}Create access{:else if mustQuit}Connect anyway{:else}Connect{/if}
      </button>
    {/snippet}
  </Page>
  <LimitQuestion {limit} {draft} />
{:else}
  <Page title="Choose access for {app?.name ?? 'another AI app'}" problem={action.problem}>
    {#if app}<ImportOffer {app} />{/if}
    <TermsForm {draft} named={!app} {action} />
    {#snippet footer()}
      <span class="leading small muted" role="status">{draft.lacking}</span>
      <button onclick={() => model.go({ page: "apps" })}>Cancel</button>
      <button class="primary" disabled={action.busy || draft.lacking !== null} onclick={() => action.run(review)}>
        Continue
      </button>
    {/snippet}
  </Page>
{/if}
