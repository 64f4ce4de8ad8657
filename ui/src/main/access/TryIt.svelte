<script lang="ts">
  import type { AccessView } from "../../bindings/AccessView";
  import type { CheckReport } from "../../bindings/CheckReport";
  import type { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import CopyButton from "../parts/CopyButton.svelte";
  import Glyph from "../parts/Glyph.svelte";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";

  const FIRST_QUESTION = "What data can you reach through Keylend?";

  const { access, action }: { access: AccessView; action: Action } = $props();

  let report: CheckReport | null = $state.raw(null);
  let testing = $state(false);

  async function test(): Promise<void> {
    report = null;
    testing = true;
    report = await owner.testConnection(access.id).finally(() => (testing = false));
  }
</script>

<Group title="Try it">
  {#if access.holder.kind === "app"}
    <Row title="Check that it works" detail="Starts Keylend just as {access.name} does.">
      <button aria-disabled={testing} onclick={() => action.run(test)}>
        {testing ? "Testing…" : "Test connection"}
      </button>
    </Row>
  {/if}
  {#if report}
    <div class="report" role="status" {@attach (element) => element.scrollIntoView({ block: "nearest" })}>
      <strong class="small">{report.ok ? "The test passed" : "The test failed"}</strong>
      {#each report.steps as { title, detail, ok }, index (index)}
        <Row compact {title} {detail}>
          {#snippet leading()}
            <Glyph icon={ok ? "check" : "cross"} tone={ok ? "good" : "caution"} />
            <span class="visually-hidden">{ok ? "Passed:" : "Failed:"}</span>
          {/snippet}
        </Row>
      {/each}
    </div>
  {/if}
  <Row title="Ask {access.name}" detail="“{FIRST_QUESTION}”">
    <CopyButton text={FIRST_QUESTION} label="Copy" />
  </Row>
  <Row title="See how Keylend asks you" detail="A practice request that changes nothing.">
    <button onclick={() => action.run(owner.startPractice)}>Practise</button>
  </Row>
</Group>

<style>
  .report {
    padding-bottom: 6px;
    background: var(--well);
    scroll-margin: 20px;
  }
  strong {
    display: block;
    padding: 10px 12px 2px;
  }
</style>
