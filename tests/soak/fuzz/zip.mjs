// Just enough of ZIP to take a workbook apart and put it together again.

import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";

const DEFLATED = 8;

/** Each part's bytes, by name. */
export function unzip(zip) {
  const parts = {};
  let at = zip.readUInt32LE(zip.lastIndexOf("PK\x05\x06") + 16);
  while (zip.toString("latin1", at, at + 4) === "PK\x01\x02") {
    const [name, extra, comment] = [28, 30, 32].map((offset) => zip.readUInt16LE(at + offset));
    const local = zip.readUInt32LE(at + 42);
    const start = local + 30 + zip.readUInt16LE(local + 26) + zip.readUInt16LE(local + 28);
    const data = zip.subarray(start, start + zip.readUInt32LE(at + 20));
    const isDeflated = zip.readUInt16LE(at + 10) === DEFLATED;
    parts[zip.toString("utf8", at + 46, at + 46 + name)] = isDeflated ? inflateRawSync(data) : data;
    at += 46 + name + extra + comment;
  }
  return parts;
}

function number(width, value) {
  const bytes = Buffer.alloc(width);
  bytes.writeUIntLE(value, 0, width);
  return bytes;
}

const joined = (...pieces) => Buffer.concat(pieces.flat().map((piece) => Buffer.from(piece)));

export function zip(parts) {
  const [files, directory] = [[], []];
  let offset = 0;
  for (const [name, contents] of Object.entries(parts)) {
    const data = deflateRawSync(contents, { level: 1 });
    const sizes = [crc32(contents), data.length, Buffer.byteLength(contents)].map((value) => number(4, value));
    const head = joined(
      [20, 0, DEFLATED, 0, 33].map((value) => number(2, value)),
      sizes,
      number(4, name.length),
    );
    directory.push(joined("PK\x01\x02", number(2, 20), head, Buffer.alloc(10), number(4, offset), name));
    files.push(joined("PK\x03\x04", head, name, data));
    offset += files.at(-1).length;
  }
  const [count, listing] = [number(2, files.length), joined(directory)];
  const end = ["PK\x05\x06", number(4, 0), count, count, number(4, listing.length), number(4, offset), number(2, 0)];
  return joined(files, listing, end);
}
