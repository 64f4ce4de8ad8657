<!-- @component A choice of a few, side by side. -->
<script lang="ts" generics="T extends string | number">
  interface Props {
    label: string;
    options: { value: T; title: string }[];
    chosen: T;
  }
  let { label, options, chosen = $bindable() }: Props = $props();
  const name = $props.id();
</script>

<span class="segments" role="radiogroup" aria-label={label}>
  {#each options as { value, title } (value)}
    <label><input class="covering" type="radio" {name} {value} bind:group={chosen} />{title}</label>
  {/each}
</span>

<style>
  .segments {
    display: flex;
    flex-wrap: wrap;
    width: fit-content;
    border-radius: 8px;
    background: var(--selected);
  }
  label {
    position: relative;
    padding: 4px 14px;
    border: 2px solid transparent;
    border-radius: 8px;
    background-clip: padding-box;
    font-size: 13px;
    font-weight: 500;
  }
  label:has(:checked) {
    background-color: var(--accent-fill);
    color: #ffffff;
  }
  label:has(:focus-visible) {
    outline: 2px solid var(--accent);
  }
</style>
