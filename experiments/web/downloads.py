"""Responses that the browser saves as files."""

import io

from django.http import FileResponse
from django.utils.text import slugify


def download(content: bytes | str, stem: str, suffix: str) -> FileResponse:
    data = content.encode() if isinstance(content, str) else content
    name = f"{slugify(stem, allow_unicode=True)[:100] or 'download'}.{suffix}"
    return FileResponse(io.BytesIO(data), as_attachment=True, filename=name)
