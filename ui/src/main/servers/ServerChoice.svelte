<!-- @component A server in the data picker. -->
<script lang="ts">
  import type { ServerView } from "../../bindings/ServerView";
  import type { Draft } from "../connect/draft.svelte";
  import ToolsChoice from "../connect/ToolsChoice.svelte";
  import { offerOf } from "./describe";
  import { watchServer } from "./detail.svelte";

  const { server, draft }: { server: ServerView; draft: Draft } = $props();

  const name = $derived(server.name);
  const shared = $derived(draft.sources.includes(name));
  const detail = watchServer(() => (shared ? name : null));
</script>

<ToolsChoice source={server} {draft} detail={offerOf(server)} tools={detail.value?.tools ?? []} />
