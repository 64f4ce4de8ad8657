// Stands in for the desktop's notification service, speaking as much D-Bus as that takes on the test's own bus.

import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { until } from "./until.mjs";

const NAME = "org.freedesktop.Notifications";
const PATH = "/org/freedesktop/Notifications";
const [CALL, RETURN, ERROR, SIGNAL] = [1, 2, 3, 4];
/** Header fields, in the order of their codes from 1, with their types. */
const FIELDS = Object.entries({
  path: "o",
  face: "s",
  member: "s",
  error: "s",
  replyTo: "u",
  to: "s",
  sender: "s",
  signature: "g",
});

const aligned = (offset, size) => Math.ceil(offset / size) * size;

function put(bytes, type, value) {
  if (type === "g") return bytes.push(value.length, ...Buffer.from(value), 0);
  while (bytes.length % 4) bytes.push(0);
  const number = Buffer.alloc(4);
  number.writeUInt32LE(type === "u" ? value : Buffer.byteLength(value));
  bytes.push(...number, ...(type === "u" ? [] : [...Buffer.from(value), 0]));
}

function encode(kind, serial, header, values) {
  const [head, body, fields] = [[108, kind, 0, 1], [], []];
  values.forEach((value, index) => put(body, header.signature[index], value));
  FIELDS.forEach(([name, type], index) => {
    if (header[name] === undefined) return;
    while (fields.length % 8) fields.push(0);
    fields.push(index + 1);
    put(fields, "g", type);
    put(fields, type, header[name]);
  });
  for (const number of [body.length, serial, fields.length]) put(head, "u", number);
  while (fields.length % 8) fields.push(0);
  return Buffer.from([...head, ...fields, ...body]);
}

/** `null` until a whole message has come. Of a body, it reads only a notification's. */
function decode(bytes) {
  if (bytes.length < 16) return null;
  const fieldsEnd = 16 + bytes.readUInt32LE(12);
  const length = aligned(fieldsEnd, 8) + bytes.readUInt32LE(4);
  if (bytes.length < length) return null;
  let at = 16;
  function take(type) {
    if (type === "u") return bytes.readUInt32LE((at = aligned(at, 4) + 4) - 4);
    const size = type === "g" ? bytes[at++] : take("u");
    at += size + 1;
    return bytes.toString("utf8", at - size - 1, at - 1);
  }
  const message = { kind: bytes[1], serial: bytes.readUInt32LE(8), length };
  while ((at = aligned(at, 8)) < fieldsEnd) message[FIELDS[bytes[at++] - 1][0]] = take(take("g"));
  if (message.member !== "Notify") return message;
  const [, , , title, body, size] = [..."susssu"].map(take);
  const actions = [];
  for (const end = at + size; at < end;) actions.push(take("s"));
  return { ...message, notification: { title, body, actions } };
}

export class Notifications {
  shown = [];
  #socket;
  #serial = 0;
  #replies = new Set();

  /** It ends with the desktop's bus. */
  static async on(desktop) {
    const service = new Notifications();
    await service.#join(join(desktop.env.XDG_RUNTIME_DIR, "bus"));
    return service;
  }

  titled(pattern) {
    return until(`the notification ${pattern}`, () => this.shown.find(({ title }) => pattern.test(title)));
  }

  /** Until `hasWorked`, because the app starts to listen only after it has been told the notification's id. */
  async choose({ id }, action, hasWorked) {
    await until(`"${action}" to work`, () => {
      this.#send(SIGNAL, { path: PATH, face: NAME, member: "ActionInvoked", signature: "us" }, [id, action]);
      return hasWorked();
    });
  }

  async #join(path) {
    this.#socket = connect(path).on("error", () => {});
    this.#socket.write(`\0AUTH EXTERNAL ${Buffer.from(String(process.getuid())).toString("hex")}\r\n`);
    await once(this.#socket, "data");
    let unread = Buffer.alloc(0);
    this.#socket.on("data", (bytes) => {
      unread = Buffer.concat([unread, bytes]);
      for (let message; (message = decode(unread)); unread = unread.subarray(message.length)) this.#hear(message);
    });
    this.#socket.write("BEGIN\r\n");
    const bus = { path: "/org/freedesktop/DBus", face: "org.freedesktop.DBus", to: "org.freedesktop.DBus" };
    this.#send(CALL, { ...bus, member: "Hello" });
    const request = this.#send(CALL, { ...bus, member: "RequestName", signature: "su" }, [NAME, 0]);
    await until("the bus to give the name", () => this.#replies.has(request));
  }

  #hear({ kind, serial, sender, replyTo, notification }) {
    if (kind === RETURN) this.#replies.add(replyTo);
    if (kind !== CALL) return;
    const reply = { to: sender, replyTo: serial };
    if (!notification) return void this.#send(ERROR, { ...reply, error: "org.freedesktop.DBus.Error.UnknownMethod" });
    const id = this.shown.length + 1;
    this.shown.push({ id, ...notification });
    this.#send(RETURN, { ...reply, signature: "u" }, [id]);
  }

  #send(kind, header, values = []) {
    this.#socket.write(encode(kind, ++this.#serial, header, values));
    return this.#serial;
  }
}
