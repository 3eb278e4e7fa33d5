"""What Nexus adds to a Hermes agent in both modes: its tools, its primer, and reports of each turn.

Neither of Hermes's protocols echoes a prompt, names the cause of a failure or shows a tool's arguments
in time. The agent object behind both knows all three. Subagents are other objects, and go unobserved.
"""

import contextlib

COUNTERS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "estimated_cost_usd")


def around(owner, name):
    """Replaces owner.name with the decorated function, which gets the original as its first argument."""
    original = getattr(owner, name)

    def replace(wrapper):
        setattr(owner, name, lambda *args, **kwargs: wrapper(original, *args, **kwargs))

    return replace


def connect_tools(servers):
    """Starts MCP servers as if the user's config listed them, so that they outlast /reload-mcp."""
    from tools import mcp_tool

    @around(mcp_tool, "_load_mcp_config")
    def _(load):
        return {**load(), **servers}

    mcp_tool.register_mcp_servers(servers)


def observe(agent, primer, report):
    """Calls report(type, payload) for the agent's turns and tools."""
    from tools.mcp_tool import _existing_tool_names

    failure = {}
    tools_missing = "mcp__nexus__dm" not in _existing_tool_names()

    @around(agent, "_extract_api_error_context")
    def _(extract, error):
        context = extract(error)
        failure["reset_at"] = context.get("reset_at")
        return context

    @around(agent, "_invoke_api_request_error_hook")
    def _(invoke, **details):
        failure.update(reason=details.get("reason"), calls=agent.session_api_calls)
        invoke(**details)

    @around(agent, "run_conversation")
    def _(run, user_message, *args, **kwargs):
        nonlocal tools_missing
        report("nexus.prompt", {"text": user_message})
        if tools_missing:
            tools_missing = False
            report("nexus.tools_missing", {})
        failure.clear()
        before = _counters(agent)
        try:
            with _primed(agent, primer):
                result = run(user_message, *args, **kwargs)
        except Exception as error:
            report("nexus.result", {"error": str(error)})
            raise
        # A failed request is not the cause if a later one succeeded.
        cause = failure if failure.get("calls") == agent.session_api_calls else {}
        used = {name: count - before[name] for name, count in _counters(agent).items()}
        outcome = {key: result.get(key) for key in ("interrupted", "error")}
        report("nexus.result", {**outcome, **cause, "used": used})
        return result

    _observe_tools(agent, report)
    return agent


def _observe_tools(agent, report):
    from agent.display import _detect_tool_failure

    on_start, on_complete = agent.tool_start_callback, agent.tool_complete_callback

    def started(call_id, name, args):
        report("nexus.tool", {"id": call_id, "name": name, "args": args})
        if on_start:
            on_start(call_id, name, args)

    def completed(call_id, name, args, result):
        end = {"result": result, "failed": _detect_tool_failure(name, result)[0]}
        report("nexus.tool", {"id": call_id, "name": name, "args": args, "end": end})
        if on_complete:
            on_complete(call_id, name, args, result)

    agent.tool_start_callback, agent.tool_complete_callback = started, completed


@contextlib.contextmanager
def _primed(agent, primer):
    """Hermes stores its system prompt with a conversation, but not this part, so a revival gets a fresh primer."""
    agent.ephemeral_system_prompt = f"{agent.ephemeral_system_prompt or ''}\n\n{primer}"
    try:
        yield
    finally:
        agent.ephemeral_system_prompt = (agent.ephemeral_system_prompt or "").removesuffix(f"\n\n{primer}")


def _counters(agent):
    return {name: getattr(agent, f"session_{name}", 0) for name in COUNTERS}
