<script lang="ts">
  interface Props {
    label: string;
    value: string;
    placeholder?: string;
    secret?: boolean;
  }
  let { label, value = $bindable(), placeholder, secret = false }: Props = $props();
</script>

<label class="stacked small">
  <strong>{label}</strong>
  <input type={secret ? "password" : "text"} autocomplete="off" spellcheck="false" {placeholder} bind:value />
</label>
