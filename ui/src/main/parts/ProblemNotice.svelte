<script lang="ts">
  import type { Problem } from "../../bindings/Problem";
  import Notice from "./Notice.svelte";

  const { problem, retry }: { problem: Problem; retry?: () => void } = $props();

  const TITLES: Record<Problem["kind"], string> = {
    invalid: "That can't be done",
    config: "The settings file needs attention",
    state: "One of Keylend's files needs attention",
    sign_in: "You need to sign in",
    changed_since: "Nothing was changed",
    defects: "The definition has problems",
    failed: "That didn't work",
  };
</script>

<!-- The button that failed may be far below. -->
<div {@attach (element) => element.scrollIntoView({ block: "nearest" })}>
  <Notice
    tone="caution"
    urgent
    title={TITLES[problem.kind]}
    detail={"rows" in problem ? "Undoing this would overwrite later work:" : problem.message}
    points={"rows" in problem ? problem.rows : undefined}
    path={"path" in problem ? problem.path : undefined}
  >
    {#if retry}<button onclick={retry}>Try again</button>{/if}
  </Notice>
</div>
