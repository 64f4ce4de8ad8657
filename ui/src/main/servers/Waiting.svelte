<!-- @component How a wait on a server is going, or how it went wrong. -->
<script lang="ts">
  import CopyButton from "../parts/CopyButton.svelte";
  import Notice from "../parts/Notice.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import Progress from "../parts/Progress.svelte";
  import type { Wait } from "./wait.svelte";

  /** `signIn` tries again, with the browser allowed. */
  const { wait, name, signIn }: { wait: Wait; name: string; signIn: () => void } = $props();

  const reveal = (element: HTMLElement): void => element.scrollIntoView({ block: "nearest" });
</script>

{#if wait.busy}
  <div class="waiting card" {@attach reveal}>
    <div>
      <Progress label={wait.signInPage ? `Sign in to ${name} in your browser…` : `Waiting for ${name}…`} />
      <p class="small muted">
        {wait.signInPage
          ? "If no page opened, copy the link and paste it into your browser."
          : "A server that has to be downloaded first can take a minute."}
      </p>
    </div>
    {#if wait.signInPage}<CopyButton text={wait.signInPage} label="Copy link" />{/if}
    <button onclick={() => wait.cancel()}>Cancel</button>
  </div>
{:else if wait.problem?.kind === "sign_in"}
  <div {@attach reveal}>
    <Notice tone="neutral" title="Sign in to {name}" detail={wait.problem.message}>
      <button class="primary" onclick={signIn}>Sign in</button>
    </Notice>
  </div>
{:else if wait.problem}
  <ProblemNotice problem={wait.problem} />
{/if}

<style>
  div {
    scroll-margin: 64px;
  }
  .waiting {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 8px;
    padding: 12px;
  }
  .waiting div {
    flex: 1 1 160px;
  }
  .waiting div > :global(span) {
    color: var(--text);
    font-weight: 600;
  }
  p {
    padding-left: 20px;
  }
</style>
