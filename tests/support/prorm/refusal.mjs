/** An error answer of the API: `{ error, message, …more }` with an HTTP status. */
export class Refusal extends Error {
  constructor(status, error, message = error.replaceAll("_", " "), more = {}) {
    super(message);
    this.status = status;
    this.body = { error, message, ...more };
  }
}

/** Something that a correct client never sends. It is refused, and it fails the test. */
export class Violation extends Refusal {
  constructor(message, status = 400, error = "bad_request") {
    super(status, error, message);
  }
}

export function allowOnly(keys, body, where) {
  if (typeof body !== "object" || body === null || Array.isArray(body)) throw new Violation(`${where}: not an object`);
  const unknown = Object.keys(body).find((key) => !keys.includes(key));
  if (unknown) throw new Violation(`${where}: unknown key "${unknown}"`);
}
