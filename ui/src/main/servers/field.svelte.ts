/** What Keylend shows in place of a value that is in the keychain. */
const MASK = "•••";

const SECRET_NAME =
  /token|secret|passw|passphrase|credential|cookie|auth|key(?![a-z])|(?<![a-z])(pat|pass|pwd)(?![a-z])/i;
const PATH = /^([/~]|[a-z]:[\\/])/i;
const PATH_NAME = /path|dir|folder/i;
const FILE = /\w\.\w{1,7}>?$|file>?$/i;
/** Anything else could be a command, which must not pass unread as a secret. */
const KEY_LIKE = /^[\w.+/=~-]*$/;
/** An address, or what a container mounts. */
const PLACE = /:\/|(^|[,=])(src|source)=/;
/** A key that the instructions have blotted out: "ntn_****". */
const STARS = /[\w-]*\*{3,}[\w*]*/;
/** The ways in which instructions mark the place for a value of your own. */
const BLANKS = [
  /<[^<>]+>/,
  /\{\{[^{}]+\}\}/,
  STARS,
  /(?<=(src|source)=)[^,]*[\\/](path[\\/]to|username|your[\w-]*)([\\/][^,]*|(?=,|$))/i,
  /^([a-z]:)?[\w\\/.~-]*[\\/](path[\\/]to|username|your[\w-]*)([\\/].*|$)/i,
  /[\w-]*((?<![a-z])your[ _-][\w -]+|[_-]here$|x{5,}|\.\.\.$)/i,
];
/** What leads up to a value, and stays when that is filled in: "Bearer ", "--token=". */
const LEAD = /^([\w-]{2,}(=|:(?!\/\/) ?))?((Bearer|Basic|Token) )?/;

/** One value in a server's settings: an argument, a variable, a header or the address. */
export class Field {
  name: string = $state("");
  typed: string = $state("");
  /** The example from the instructions, which has to be replaced. */
  readonly example: string | null = null;
  /** The masked value that stands for the saved one, unless another is typed. */
  readonly kept: string | null = null;
  readonly lead: string = "";
  /** What follows a key that stands inside a longer value. */
  readonly tail: string = "";
  /** The person added it, and so gives it its name. */
  readonly isNew: boolean;
  readonly #original: string;
  /** An example inside a longer value, which is edited in place. */
  readonly #inside: string | null = null;

  /** A `saved` value is real or masked, and never an example. */
  constructor(name: string, value: string, origin: "pasted" | "saved" | "new") {
    const lead = value.match(LEAD)?.[0] ?? "";
    const rest = value.slice(lead.length);
    const blank = origin === "pasted" ? BLANKS.map((blank) => rest.match(blank)?.[0]).find(Boolean) : undefined;
    [this.name, this.#original, this.isNew] = [name, value, origin === "new"];
    if (origin === "saved" && rest === MASK) {
      [this.lead, this.kept] = [lead, value];
    } else if (blank === rest) {
      [this.lead, this.example] = [lead, blank];
    } else if (blank && STARS.test(blank) && value.split(STARS).length === 2) {
      const at = value.indexOf(blank);
      [this.lead, this.example, this.tail] = [value.slice(0, at), blank, value.slice(at + blank.length)];
    } else {
      [this.typed, this.#inside] = [value, blank ?? null];
    }
  }

  get value(): string {
    if (this.typed === "" && this.kept !== null) return this.kept;
    // A key is often copied with a space after it, or with its "Bearer".
    const typed = this.typed === this.#original ? this.typed : this.typed.trim();
    const led = typed.startsWith(this.lead) ? typed : this.lead + typed;
    return led.endsWith(this.tail) ? led : led + this.tail;
  }

  /** The example that is still there in place of a value. */
  get unfilled(): string | null {
    if (this.example !== null) return this.typed.trim() === "" ? this.example : null;
    if (this.#inside === null) return null;
    return this.typed.includes(this.#inside) ? this.#inside : (this.typed.match(STARS)?.[0] ?? null);
  }

  /** An example that is only guessed at may be a real value, so it stops nothing. */
  get isLacking(): boolean {
    return (
      this.unfilled !== null && (this.example !== null || this.unfilled.startsWith("<") || STARS.test(this.unfilled))
    );
  }

  get isPath(): boolean {
    const sample = this.example ?? this.#original;
    return PATH.test(sample) || (this.example !== null && PATH_NAME.test(sample) && !SECRET_NAME.test(sample));
  }

  get isFile(): boolean {
    return this.isPath && FILE.test(this.#original);
  }

  get isSecret(): boolean {
    const isKeyLike = this.example !== null || this.kept !== null || KEY_LIKE.test(this.#original.replace(LEAD, ""));
    if (this.isPath || this.#inside !== null || !isKeyLike) return false;
    const assigned = this.#original.match(/^[\w-]+(?=[=:])/)?.[0];
    if (this.kept !== null || STARS.test(this.example ?? "")) return true;
    return SECRET_NAME.test([this.name, assigned, this.example].join(" "));
  }

  /** Whether it is likely to be the person's own to choose. */
  get isPersonal(): boolean {
    return (
      this.isNew ||
      this.isPath ||
      this.isSecret ||
      this.#original.includes(MASK) ||
      PLACE.test(this.#original) ||
      this.example !== null ||
      this.#inside !== null
    );
  }

  /** Fit to show. */
  get shown(): string {
    if (this.example !== null && this.unfilled) return this.#original;
    return this.isSecret ? (this.lead || (this.#original.match(LEAD)?.[0] ?? "")) + MASK + this.tail : this.value;
  }
}
