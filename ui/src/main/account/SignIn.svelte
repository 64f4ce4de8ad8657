<!-- @component Adding the account, or signing in to it again. A dialog, so that half-chosen access is not lost. -->
<script lang="ts">
  import { Action } from "../../shared/action.svelte";
  import Icon from "../../shared/Icon.svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import Progress from "../parts/Progress.svelte";
  import { hostOf } from "./describe";

  const { done, close }: { done: () => void; close: () => void } = $props();

  const earlier = model.overview.account;
  const usual = earlier ? "As before" : "prorm's own";
  const action = new Action();
  let pasted = $state("");
  let apiUrl = $state("");
  let mcpUrl = $state("");
  const isForKeylend = $derived(/keylend_[sd]t_/.test(pasted));

  async function signIn(): Promise<void> {
    await model.after(owner.addProrm(pasted, apiUrl.trim() || null, mcpUrl.trim() || null));
    done();
    close();
  }
</script>

<Dialog
  title={isForKeylend && !earlier
    ? "Add a Keylend server"
    : earlier
      ? `Sign in to ${earlier.isKeylend ? "your Keylend server" : "prorm"} again`
      : "Add prorm account"}
  detail={earlier
    ? `Paste a new token for ${hostOf(earlier)}. Your AI apps keep their access.`
    : `${isForKeylend ? "Give its address too" : "Paste a token from prorm"}. It is kept in this computer's keychain.`}
  submit={() => action.run(signIn)}
  busy={action.busy}
  {close}
>
  <label class="stacked small">
    <strong>Token</strong>
    <input type="password" autocomplete="off" bind:value={pasted} readonly={action.busy} />
  </label>
  {#if isForKeylend && !earlier}
    <label class="stacked small">
      <strong>Keylend server's address</strong>
      <input type="text" spellcheck="false" placeholder="https://keylend.example.com" bind:value={apiUrl} />
    </label>
  {/if}
  {#if action.problem}<ProblemNotice problem={action.problem} />{/if}

  <div class="help small">
    <p>
      <strong>A console or CLI token is best.</strong> You get one by signing in to the prorm console, or by running
      <span class="code selectable">prorm login</span>. Keylend then makes each AI app a narrow token of its own.
    </p>
    <p>
      <strong>A delegated token works too.</strong> Make one in the console, under Security → MCP clients. It starts
      with <span class="code">prorm_dt_</span> and is used as it is.
    </p>
    <p>
      <strong>So does one from a colleague's Keylend server.</strong> Paste it, and then give that server's address.
    </p>
    <p class="muted">A klock sign-in is tied to its device, and can't be used here.</p>
  </div>

  <details ontoggle={(event) => event.currentTarget.scrollIntoView({ block: "nearest" })}>
    <summary class="inline small muted">Advanced <Icon name="chevron" size={14} /></summary>
    <div class="addresses small">
      <label class="stacked">
        API address <input type="text" spellcheck="false" placeholder={usual} bind:value={apiUrl} />
      </label>
      <label class="stacked">
        MCP address <input type="text" spellcheck="false" placeholder={usual} bind:value={mcpUrl} />
      </label>
    </div>
  </details>

  {#snippet leading()}
    {#if action.busy}<Progress label="Checking with {isForKeylend ? 'the server' : 'prorm'}…" />{/if}
  {/snippet}
  {#snippet buttons()}
    <button class="primary" disabled={action.busy || pasted.trim() === ""}>
      {earlier ? "Sign in" : "Add account"}
    </button>
  {/snippet}
</Dialog>

<style>
  .help {
    display: grid;
    gap: 8px;
    padding: 12px;
    border-radius: 10px;
    background: var(--well);
  }
  .addresses {
    display: grid;
    grid-template-columns: 1fr 1fr;
    gap: 12px;
  }
</style>
