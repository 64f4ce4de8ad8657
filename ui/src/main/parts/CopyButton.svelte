<script lang="ts">
  const SHOWN_MS = 2000;

  const { text, label }: { text: string; label: string } = $props();

  let result: string | null = $state(null);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      result = "Copied";
    } catch {
      result = "Couldn't copy";
    }
    setTimeout(() => (result = null), SHOWN_MS);
  }
</script>

<button aria-live="polite" onclick={copy}>{result ?? label}</button>
