#!/bin/sh
# Renders every icon file from the SVG sources. Needs rsvg-convert, ImageMagick and Node.
set -eu
cd "$(dirname "$0")"

png() { rsvg-convert --width "$2" --height "$2" --output "$3" "$1"; }

png icon.svg 32 32x32.png
png icon.svg 128 128x128.png
png icon.svg 256 128x128@2x.png
png icon.svg 512 icon.png
png icon.svg 64 tray.png
png tray-template.svg 44 tray-template.png
png tray-waiting.svg 64 tray-waiting.png
png tray-waiting-template.svg 44 tray-waiting-template.png
convert 128x128@2x.png -define icon:auto-resize=256,48,32,24,16 icon.ico

# An .icns file is a list of tagged PNGs, each preceded by its length, inside one more such chunk.
node --input-type=commonjs <<'SCRIPT'
const { readFileSync, writeFileSync } = require("node:fs");
function chunk(tag, body) {
  const head = Buffer.alloc(8, tag);
  head.writeUInt32BE(body.length + 8, 4);
  return Buffer.concat([head, body]);
}
const images = { ic11: "32x32.png", ic12: "tray.png", ic07: "128x128.png", ic08: "128x128@2x.png", ic09: "icon.png" };
const chunks = Object.entries(images).map(([tag, file]) => chunk(tag, readFileSync(file)));
writeFileSync("icon.icns", chunk("icns", Buffer.concat(chunks)));
SCRIPT
