<script lang="ts">
  import type { AccountToken } from "../../bindings/AccountToken";
  import type { AccountView } from "../../bindings/AccountView";
  import type { Choices } from "../../bindings/Choices";
  import { Action } from "../../shared/action.svelte";
  import { Reading } from "../../shared/reading.svelte";
  import { owner } from "../commands";
  import { model, type Route } from "../model.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import Tile from "../parts/Tile.svelte";
  import { ACCOUNT, accountTitle, hostOf, NOT_TOLD } from "./describe";
  import SignIn from "./SignIn.svelte";
  import TokenList from "./TokenList.svelte";

  const { account, choices, back }: { account: AccountView; choices: Choices; back?: Route } = $props();

  const action = new Action();
  const tokens = new Reading<AccountToken[]>();
  const { delegated, managesTokens, pendingRevocations } = $derived(account);
  let asking: "sign-in" | "remove" | null = $state(null);

  async function load(): Promise<void> {
    if (managesTokens) await tokens.load(owner.accountTokens());
  }

  $effect(() => {
    // It falls when a retry gets through, and then the list has changed.
    void pendingRevocations;
    void load();
  });

  function retry(): void {
    void action.run(() => model.after(owner.settle()).finally(load));
  }

  function signedIn(): void {
    model.news = { title: "Signed in again" };
    void load();
  }

  async function revoke({ id, name }: AccountToken): Promise<void> {
    model.news = null;
    const told = await model.after(owner.revokeAccountToken(id));
    const state = told ? "revoked" : "revoking";
    tokens.value = tokens.value?.map((token) => (token.id === id ? { ...token, state } : token)) ?? null;
    if (told) model.news = { title: `“${name}” was revoked` };
  }

  async function remove(): Promise<void> {
    const title = `Your ${accountTitle(account)} was removed from Keylend`;
    await owner.removeSource(ACCOUNT);
    model.go({ page: "data" }, { title });
    await model.refresh();
  }
</script>

<Page
  title={accountTitle(account)}
  subtitle="At {hostOf(account)}. {model.sharing(ACCOUNT)}."
  problem={action.problem}
  waiting={action.busy || tokens.busy}
>
  {#snippet emblem()}<Tile icon="cloud" size={44} />{/snippet}

  {#if pendingRevocations > 0}
    <Notice
      tone="caution"
      title="{pendingRevocations === 1 ? '1 token is' : `${pendingRevocations} tokens are`} still being revoked"
      detail="{NOT_TOLD} Until then, a token that is held elsewhere still works."
    >
      <button onclick={retry}>Try again</button>
    </Notice>
  {/if}

  {#if !managesTokens}
    <Notice
      tone="neutral"
      title={delegated ? "This account was added with a delegated token" : "This sign-in isn't allowed to make tokens"}
      detail="Your AI apps share it, and Keylend holds each to what you chose. To give each a token of its own, and to list or revoke them here, sign in again with a console or CLI token that can."
    />
  {:else}
    {#if tokens.problem && !(pendingRevocations > 0 && tokens.value)}
      <ProblemNotice problem={tokens.problem} retry={pendingRevocations > 0 ? undefined : retry} />
    {/if}
    {#if tokens.value}
      <TokenList
        tokens={tokens.value}
        {choices}
        busy={action.busy}
        revoke={(token) => action.run(() => revoke(token))}
      />
    {/if}
  {/if}

  {#snippet footer()}
    <button class="danger leading" disabled={action.busy} onclick={() => (asking = "remove")}>Remove account</button>
    <button disabled={action.busy} onclick={() => (asking = "sign-in")}>Sign in again…</button>
    {#if back}<button class="primary" onclick={() => model.go(back)}>Back to where you were</button>{/if}
  {/snippet}
</Page>

{#if asking === "sign-in"}
  <SignIn done={signedIn} close={() => (asking = null)} />
{:else if asking === "remove"}
  <Confirm
    title="Remove your {accountTitle(account)} from Keylend?"
    detail="AI apps on this computer lose it at once{managesTokens
      ? ', and their tokens are revoked. Tokens held elsewhere keep working'
      : ''}. Your data {account.isKeylend ? 'there' : 'at prorm'} stays as it is."
    verb="Remove account"
    confirm={() => action.run(remove)}
    close={() => (asking = null)}
  />
{/if}
