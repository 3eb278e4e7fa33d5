"""Reads Hermes's running totals, so that each response is counted once, and as soon as it has ended."""

import contextlib
import contextvars
import threading

TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")

current_meter = contextvars.ContextVar("nexus_meter", default=None)


class Meter:
    """Counts one run of an agent. Only those in `costs` have a cost: Hermes adds their subagents' to it, at any time."""

    def __init__(self, agent, report, costs):
        self.agent, self.report, self.costs = agent, report, costs
        self.counted = self._tokens()
        self.lock = threading.Lock()

    @contextlib.contextmanager
    def running(self):
        token = current_meter.set(self)
        try:
            yield
        finally:
            current_meter.reset(token)

    def take(self):
        """What has been used since the last call."""
        with self.lock:
            before, self.counted = self.counted, self._tokens()
            used = {name: max(self.counted[name] - before[name], 0) for name in TOKENS}
            if self.agent in self.costs:
                cost = self._total("estimated_cost_usd")
                used["estimated_cost_usd"], self.costs[self.agent] = max(cost - self.costs[self.agent], 0), cost
            return used

    def tell(self):
        if any((used := self.take()).values()):
            self.report("nexus.usage", used)

    def _tokens(self):
        return {name: self._total(name) for name in TOKENS}

    def _total(self, name):
        return getattr(self.agent, f"session_{name}", 0) or 0
