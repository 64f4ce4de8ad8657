<script lang="ts">
  import logo from "../../../icons/icon.svg";

  const { size }: { size: number } = $props();
</script>

<img src={logo} alt="" width={size} height={size} draggable="false" />
