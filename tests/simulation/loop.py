"""An event loop whose clock jumps to the next timer, so that minutes pass in milliseconds."""

import asyncio


class SimulatedLoop(asyncio.BaseEventLoop):
    def __init__(self):
        super().__init__()
        self._now, self._selector = 0.0, self

    def time(self):
        return self._now

    def select(self, timeout):
        assert timeout is not None, "Every task waits for another."
        self._now += timeout

    def _process_events(self, events):
        pass

    def _write_to_self(self):
        pass
