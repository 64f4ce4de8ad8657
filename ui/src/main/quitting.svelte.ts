import { model } from "./model.svelte";

/** For a page that asks the person to quit an AI app. They may be watching from there, so each look leads to another. */
export function watchForQuit(isAsked: () => boolean): void {
  $effect(() => {
    void model.overview;
    if (isAsked()) model.lookout.lookAgain();
  });
}
