"""A loopback proxy that can lose everything, or be slow."""

import asyncio
import time
from contextlib import suppress
from threading import Event, Thread

_CHUNK = 2920


class Proxy:
    def __init__(self, target, port=0, bits_a_second=None, round_trip=0):
        self._target, self.port, self._rate, self._delay = target, port, bits_a_second, round_trip / 2
        self._is_hole, self._era = False, 0
        self._busy_until = {"up": 0.0, "down": 0.0}
        self._writers, self._ready = [], Event()
        self._thread = Thread(target=asyncio.run, args=(self._serve(),), daemon=True)

    def __enter__(self):
        self._thread.start()
        assert self._ready.wait(5)
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    def swallow(self):
        self._is_hole, self._era = True, self._era + 1

    def heal(self):
        """New connections work. The old stay open and silent for good, as after a NAT has forgotten them."""
        self._is_hole, self._era = False, self._era + 1

    async def _serve(self):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._join, "127.0.0.1", self.port)
        self.port = server.sockets[0].getsockname()[1]
        self._ready.set()
        await self._stop.wait()
        server.close()
        for writer in self._writers:
            writer.transport.abort()
        await asyncio.sleep(0.05)

    async def _join(self, reader, writer):
        era = None if self._is_hole else self._era
        self._writers = [each for each in self._writers if not each.is_closing()] + [writer]
        with suppress(OSError, asyncio.CancelledError):
            # TCP's own handshake, which loopback makes free.
            await asyncio.sleep(3 * self._delay)
            their_reader, their_writer = await asyncio.open_connection("127.0.0.1", self._target)
            self._writers.append(their_writer)
            await asyncio.gather(
                self._carry(reader, their_writer, "up", era), self._carry(their_reader, writer, "down", era)
            )
        writer.close()

    async def _carry(self, reader, writer, direction, era):
        with suppress(OSError):
            while data := await reader.read(_CHUNK if self._rate else 1 << 16):
                if era != self._era:
                    continue
                if self._rate:
                    # Connections share the link, a couple of packets at a time.
                    start = max(self._busy_until[direction], time.monotonic() - 0.005)
                    self._busy_until[direction] = start + len(data) * 8 / self._rate
                    await asyncio.sleep(self._busy_until[direction] - time.monotonic())
                    self._loop.call_later(
                        self._delay, lambda data=data: writer.is_closing() or writer.write(data)
                    )
                else:
                    writer.write(data)
        if era == self._era or direction == "up":
            await asyncio.sleep(self._delay)
            writer.close()
