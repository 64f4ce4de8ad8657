<script lang="ts">
  interface Props {
    title: string;
    detail: string;
    verb: string;
    confirm: () => void;
    close: () => void;
  }
  const { title, detail, verb, confirm, close }: Props = $props();
  const id = $props.id();

  function agree(): void {
    confirm();
    close();
  }
</script>

<dialog
  class="card"
  role="alertdialog"
  aria-labelledby="{id}-title"
  aria-describedby="{id}-detail"
  onclose={close}
  {@attach (dialog) => dialog.showModal()}
>
  <h2 id="{id}-title">{title}</h2>
  <p id="{id}-detail" class="small muted">{detail}</p>
  <div>
    <button onclick={(event) => event.currentTarget.closest("dialog")?.close()}>Cancel</button>
    <button class="destroy" onclick={agree}>{verb}</button>
  </div>
</dialog>

<style>
  dialog {
    width: 420px;
    margin: auto;
    padding: 20px;
    border-radius: 12px;
    box-shadow: 0 12px 40px #00000040;
    color: inherit;
  }
  dialog::backdrop {
    background: #00000052;
  }
  h2 {
    margin-bottom: 6px;
    font-size: 16px;
    line-height: 22px;
  }
  div {
    display: flex;
    justify-content: end;
    gap: 8px;
    margin-top: 20px;
  }
</style>
