const INVISIBLE = /[\p{Cc}\p{Default_Ignorable_Code_Point}\p{Zl}\p{Zp}]/gu;

/** Spells out invisible characters as the gate does, for text that has not been through it. */
export function reveal(text: string): string {
  const code = (character: string): string => (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return text.replace(INVISIBLE, (character) => `‹U+${code(character).padStart(4, "0")}›`);
}

/** The same, but line breaks and tabs stay as they are. */
export function revealLines(text: string): string {
  return text.replace(/\r\n/g, "\n").replace(/[^\n\t]+/g, reveal);
}
