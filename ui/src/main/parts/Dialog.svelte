<!-- @component A modal whose body scrolls, above buttons that never do. -->
<script lang="ts">
  import { tick, type Snippet } from "svelte";

  interface Props {
    title: string;
    detail: string;
    /** Makes it a form, which is wider and is sent by Enter. */
    submit?: () => void;
    /** While it is, the dialog stays up: closing it would not stop the work, only hide the result. */
    busy?: boolean;
    /** Is called instead of closing it, for work that has to be stopped first. */
    cancel?: () => void;
    /** In place of "Cancel". */
    dismissal?: string;
    close: () => void;
    children?: Snippet;
    /** They come after Cancel. */
    buttons?: Snippet;
    leading?: Snippet;
  }
  const {
    title,
    detail,
    submit,
    busy = false,
    cancel,
    dismissal = "Cancel",
    close,
    children,
    buttons,
    leading,
  }: Props = $props();
  const id = $props.id();

  /** The browser gives the keyboard back only on Cancel, and only to a button that is still there. */
  function show(dialog: HTMLDialogElement): () => void {
    const opener = document.activeElement;
    dialog.showModal();
    return async () => {
      await tick();
      for (const place of [opener, document.querySelector("h1")]) {
        if (document.activeElement === document.body && place instanceof HTMLElement)
          place.focus({ preventScroll: true });
      }
    };
  }

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    submit?.();
  }

  function oncancel(event: Event): void {
    if (busy || cancel) event.preventDefault();
    cancel?.();
  }
</script>

<dialog
  class={["card", { wide: submit }]}
  role={submit ? undefined : "alertdialog"}
  aria-labelledby="{id}-title"
  aria-describedby="{id}-detail"
  {oncancel}
  onclose={close}
  {@attach show}
>
  <form {onsubmit}>
    <div class="body">
      <header>
        <h2 id="{id}-title">{title}</h2>
        <p id="{id}-detail" class="small muted">{detail}</p>
      </header>
      {@render children?.()}
    </div>
    <div class="buttons">
      {#if leading}<span>{@render leading()}</span>{/if}
      <button
        type="button"
        disabled={busy}
        onclick={cancel ?? ((event) => event.currentTarget.closest("dialog")?.close())}
      >
        {dismissal}
      </button>
      {@render buttons?.()}
    </div>
  </form>
</dialog>

<style>
  dialog {
    width: 420px;
    max-height: none;
    margin: auto;
    padding: 0;
    border-radius: 12px;
    box-shadow: 0 12px 40px #00000040;
    color: inherit;
  }
  .wide {
    width: 540px;
  }
  dialog::backdrop {
    background: #00000052;
  }
  form {
    display: flex;
    flex-direction: column;
    max-height: calc(100vh - 24px);
  }
  .body {
    display: grid;
    grid-auto-rows: max-content;
    grid-template-columns: minmax(0, 1fr);
    gap: 12px;
    padding: 20px 20px 4px;
    overflow-y: auto;
  }
  h2 {
    margin-bottom: 6px;
    font-size: 16px;
    line-height: 22px;
  }
  .buttons {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: end;
    gap: 8px;
    padding: 16px 20px 20px;
  }
  span {
    margin-right: auto;
  }
</style>
