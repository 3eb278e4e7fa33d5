"""Reports one turn. Neither of Hermes's protocols echoes a prompt, or shows a tool's arguments in time."""

import contextlib

from nexus_plugin import current_turn


class Turn:
    def __init__(self, agent, report, meter):
        self.agent, self.report, self.meter = agent, report, meter
        self.attempted = self.asked = False
        self.cause, self.exception = {}, None

    def attempt(self):
        """An earlier request that failed is no longer the cause of anything."""
        self.attempted, self.cause, self.exception = True, {}, None

    def ask(self):
        """The model has been sent the prompt."""
        if not self.asked:
            self.asked = True
            self.report("nexus.asked", {})

    @contextlib.contextmanager
    def observed(self, primer):
        agent, suffix = self.agent, f"\n\n{primer}"
        on_start, on_complete = (getattr(agent, f"tool_{when}_callback", None) for when in ("start", "complete"))

        def started(call_id, name, args, *more, **others):
            self.meter.tell()  # The plugin may be missing.
            self.report("nexus.tool", {"id": call_id, "name": name, "args": args})
            if on_start:
                on_start(call_id, name, args, *more, **others)

        def completed(call_id, name, args, result, *more, **others):
            self.report("nexus.tool", {"id": call_id, "name": name, "args": args, "end": {"result": result}})
            if on_complete:
                on_complete(call_id, name, args, result, *more, **others)

        agent.tool_start_callback, agent.tool_complete_callback = started, completed
        # Hermes stores its system prompt with a conversation, but not this part, so a revival gets a fresh primer.
        agent.ephemeral_system_prompt = (getattr(agent, "ephemeral_system_prompt", None) or "") + suffix
        token = current_turn.set(self)
        try:
            yield
        finally:
            current_turn.reset(token)
            agent.ephemeral_system_prompt = (agent.ephemeral_system_prompt or "").removesuffix(suffix)
            agent.tool_start_callback, agent.tool_complete_callback = on_start, on_complete
