<script lang="ts">
  import type { Snippet } from "svelte";
  import Dialog from "./Dialog.svelte";

  interface Props {
    title: string;
    detail: string;
    verb: string;
    confirm: () => void;
    close: () => void;
    /** A button for a third way. */
    children?: Snippet;
  }
  const { title, detail, verb, confirm, close, children }: Props = $props();

  function agree(): void {
    confirm();
    close();
  }
</script>

<Dialog {title} {detail} {close}>
  {#snippet buttons()}
    {@render children?.()}
    <button type="button" class="destroy" onclick={agree}>{verb}</button>
  {/snippet}
</Dialog>
