#!/bin/sh
# Renders every icon file from the two SVGs. Needs rsvg-convert, ImageMagick and Python.
set -eu
cd "$(dirname "$0")"

for size in 32 128 256 512; do
  rsvg-convert --width "$size" --height "$size" icon.svg --output "${size}x${size}.png"
done
rsvg-convert --width 44 --height 44 tray-template.svg --output tray-template.png
convert 256x256.png -define icon:auto-resize=64,48,32,24,16 icon.ico

# An .icns file is a list of tagged PNGs, each after its length.
python3 - <<'PYTHON'
import pathlib, struct

def chunk(tag, data):
    return tag + struct.pack(">I", len(data) + 8) + data

sizes = {b"ic11": 32, b"ic07": 128, b"ic08": 256, b"ic09": 512}
images = (chunk(tag, pathlib.Path(f"{n}x{n}.png").read_bytes()) for tag, n in sizes.items())
pathlib.Path("icon.icns").write_bytes(chunk(b"icns", b"".join(images)))
PYTHON
