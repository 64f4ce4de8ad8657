<script lang="ts">
  import type { ServerView } from "../../bindings/ServerView";
  import { counted } from "../../shared/words";
  import { model } from "../model.svelte";
  import Notice from "../parts/Notice.svelte";

  const { server }: { server: ServerView } = $props();

  const { name, title, withheld } = $derived(server);
</script>

<Notice
  tone="caution"
  title="{title} has {counted(withheld, 'change')} to review"
  detail="What is new or changed is hidden from AI apps until you accept it."
>
  <button class="primary" aria-label="Review changes to {title}" onclick={() => model.go({ page: "changes", name })}>
    Review
  </button>
</Notice>
