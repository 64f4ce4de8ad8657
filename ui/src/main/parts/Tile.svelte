<script lang="ts">
  import Icon, { type IconName } from "../../shared/Icon.svelte";

  const { icon, size = 32 }: { icon: IconName; size?: number } = $props();
</script>

<span style:width="{size}px" style:height="{size}px"><Icon name={icon} size={Math.round(size * 0.3) * 2} /></span>

<style>
  span {
    display: grid;
    flex: none;
    place-items: center;
    border-radius: 25%;
    background: linear-gradient(#18a28c, #096d62);
    color: #ffffff;
  }
</style>
