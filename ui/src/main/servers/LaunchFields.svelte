<!-- @component What Keylend will run or reach, and the boxes that fill it in. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "../../shared/Icon.svelte";
  import OutsideText from "../../shared/OutsideText.svelte";
  import { reveal } from "../../shared/reveal";
  import Fold from "../parts/Fold.svelte";
  import Glyph from "../parts/Glyph.svelte";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
  import type { Field } from "./field.svelte";
  import FieldRow from "./FieldRow.svelte";
  import type { LaunchForm } from "./form.svelte";
  import TextRow from "./TextRow.svelte";

  /** `children` are the first rows, and `advanced` the last. */
  const { form, children, advanced }: { form: LaunchForm; children?: Snippet; advanced?: Snippet } = $props();

  const isProgram = $derived(form.kind === "command");
  const noun = $derived(isProgram ? "variable" : "header");
  /** The rest of a command is rarely edited, and would bury the boxes that have to be. */
  let whole = $state(false);

  function labelOf(field: Field): string {
    if (whole) return `Argument ${form.args.indexOf(field) + 1}`;
    if (field.name) return field.name;
    const nounOf = ({ isFile, isPath }: Field): string => (isFile ? "File" : isPath ? "Folder" : "Argument");
    const alike = form.args.filter((other) => other.isPersonal && !other.name && nounOf(other) === nounOf(field));
    return alike.length > 1 ? `${nounOf(field)} ${alike.indexOf(field) + 1}` : nounOf(field);
  }
</script>

<Group>
  <Row
    title={isProgram ? "This command will run on your computer" : "Keylend will connect to this address"}
    detail={isProgram
      ? "It can do all that you can, so use it only if you trust where it came from."
      : "What an AI app sends to its tools goes there."}
  >
    {#snippet leading()}<Glyph icon={isProgram ? "alert" : "globe"} tone={isProgram ? "caution" : "good"} />{/snippet}
  </Row>
  <p class="place code selectable"><OutsideText text={reveal(form.place)} /></p>
</Group>

<Group>
  {@render children?.()}
  {#if !isProgram || whole || form.target.unfilled || form.target.example}
    <FieldRow field={form.target} label={isProgram ? "Program" : "Address"} />
  {/if}
  {#each form.args.filter((field) => whole || field.isPersonal) as field (field)}
    <FieldRow {field} label={labelOf(field)} remove={() => form.remove(field)} />
  {/each}
  {#each form.settings as field, at (field)}
    {const label = $derived(field.isNew ? `${noun} ${at + 1}` : reveal(field.name))}
    <FieldRow {field} {label} named={field.isNew} remove={() => form.remove(field)} />
  {/each}
  <div class="more">
    {#if isProgram}
      <button class="quiet" onclick={() => form.addArgument()}><Icon name="plus" />Add an argument</button>
    {/if}
    <button class="quiet" onclick={() => form.addSetting()}><Icon name="plus" />Add a {noun}</button>
    {#if isProgram && !whole}
      <button class="quiet end" onclick={() => (whole = true)}>Edit the whole command</button>
    {/if}
  </div>
  {#if isProgram || advanced}
    <Fold title="Advanced">
      {#if isProgram}<TextRow label="Runs in the folder" placeholder="Any" bind:value={form.folder} />{/if}
      {@render advanced?.()}
    </Fold>
  {/if}
</Group>

<style>
  .place {
    padding: 10px 12px;
    background: var(--well);
  }
  .more {
    display: flex;
    flex-wrap: wrap;
    padding: 2px 3px;
  }
  button {
    outline-offset: -2px;
  }
  .end {
    margin-left: auto;
  }
</style>
