/** For when the button that has the focus is about to go. */
export function focusPage(): void {
  document.querySelector<HTMLElement>("main h1")?.focus();
}
