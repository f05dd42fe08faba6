"""What every format's parser works with: the options, the log, and the limits on size."""

import gzip
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from dagscope.base.errors import InputError
from dagscope.base.findings import DataError, Log
from dagscope.base.limits import Allowance
from dagscope.reading.options import ReadOptions


@dataclass(frozen=True)
class Context:
    options: ReadOptions = field(default_factory=ReadOptions)
    log: Log = field(default_factory=Log)
    allowance: Allowance = field(default_factory=Allowance)
    #: A frame or an array is being read, and not a file.
    from_python: bool = False

    def archive(self, data: bytes, source: str) -> zipfile.ZipFile:
        """Python never unpacks more of a member than the size that the archive states."""
        archive = zipfile.ZipFile(io.BytesIO(data))
        self.allowance.take_bytes(sum(member.file_size for member in archive.infolist()) - len(data), source)
        return archive

    def unpacked(self, data: bytes, source: str) -> bytes:
        """The content of a gzip file. Anything else comes back as it is."""
        if not data.startswith(b"\x1f\x8b"):
            return data
        # The size at a gzip's end wraps at 4 GB and covers only its last part, so the real one is counted.
        self.allowance.take_bytes(-len(data), source)
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            start = file.read(2**25)
            self.allowance.take_bytes(len(start), source)
            while chunk := file.read(2**22):
                self.allowance.take_bytes(len(chunk), source)
            return start if file.tell() == len(start) else gzip.decompress(data)


@contextmanager
def guarding(source: str) -> Iterator[None]:
    """The format libraries raise every kind of exception for a damaged file."""
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise DataError(f"{source} cannot be read: {error.strerror or error}.") from error
    except Exception as error:
        raise DataError(f"{source} cannot be read. It may be damaged or cut off ({error}).") from error
