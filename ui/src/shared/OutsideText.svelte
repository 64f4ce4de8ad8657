<!-- @component Text from a model, a database or a server. Characters that the gate spelled out are highlighted. -->
<script lang="ts">
  const { text }: { text: string } = $props();

  const pieces = $derived(text.split(/(‹U\+[0-9A-F]{4,6}›)/));
</script>

<bdi>
  {#each pieces as piece, index (index)}{#if index % 2}<mark>{piece}</mark>{:else}{piece}{/if}{/each}
</bdi>

<style>
  mark {
    border-radius: 3px;
    background: var(--caution-tint);
    color: var(--caution);
  }
</style>
