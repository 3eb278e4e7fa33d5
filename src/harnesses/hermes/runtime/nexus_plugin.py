"""A Hermes plugin that learns whether a turn's request went out to the model, and why it failed."""

import contextvars

from nexus_routes import find

# The turn of the agent itself. A subagent's requests find None here.
current_turn = contextvars.ContextVar("nexus_turn", default=None)


def install():
    """Hermes loads only the plugins that config.yaml lists, and Nexus leaves that file alone."""
    manifest = find("PluginManifest", "hermes_cli.plugins", "hermes_cli.plugins_manifest")(name="nexus")
    manager = find("get_plugin_manager", "hermes_cli.plugins")()
    context = find("PluginContext", "hermes_cli.plugins")(manifest, manager)
    context.register_middleware("llm_execution", _around_request)
    context.register_hook("api_request_error", _on_request_error)


def _around_request(request, next_call, **_):
    if not (turn := current_turn.get()):
        return next_call(request)
    turn.ask()
    try:
        return next_call(request)
    except Exception as error:
        turn.exception = getattr(error, "original", error)  # Middleware gets the provider's error in a wrapper.
        raise


def _on_request_error(reason=None, status_code=None, **_):
    if turn := current_turn.get():
        turn.cause = {"reason": reason, "status": status_code}
