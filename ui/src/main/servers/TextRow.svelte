<script lang="ts">
  interface Props {
    label: string;
    value: string;
    placeholder?: string;
    detail?: string;
  }
  let { label, value = $bindable(), placeholder, detail }: Props = $props();
</script>

<label class="labelled small">
  <span>{label}</span>
  <input type="text" spellcheck="false" {placeholder} bind:value />
  {#if detail}<span class="note muted">{detail}</span>{/if}
</label>
