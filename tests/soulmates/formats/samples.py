"""Small files, built without the code under test."""

import base64
import io
import json
import struct
import zipfile
import zlib

from PIL import Image

FIELDS = {
    "name": "소라",
    "description": "{{char}} repairs clocks.",
    "personality": "patient",
    "scenario": "A rainy workshop.",
    "first_mes": "왔구나, {{user}}.",
    "mes_example": "<START>\n{{char}}: 째깍.",
}


def document(version=2, **fields):
    data = FIELDS | fields
    return json.dumps({"spec": f"chara_card_v{version}", "spec_version": f"{version}.0", "data": data}).encode()


def image(kind="PNG", size=(40, 60), colour="red", mode="RGB", **options):
    file = io.BytesIO()
    Image.new(mode, size, colour).save(file, kind, **options)
    return file.getvalue()


def opened(content):
    return Image.open(io.BytesIO(content))


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def text_chunk(keyword, content):
    return chunk(b"tEXt", keyword + b"\0" + base64.b64encode(content))


def png(before=b"", after=b""):
    """An image with these chunks before and after its pixels."""
    plain = image()
    return plain[:33] + before + plain[33:-12] + after + plain[-12:]


def png_claiming(width, height):
    plain = image()
    return plain[:8] + chunk(b"IHDR", struct.pack(">II", width, height) + plain[24:29]) + plain[33:]


def archive(files, compression=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", compression) as zipped:
        for name, content in files.items():
            zipped.writestr(name, content)
    return output.getvalue()
