"""A Hermes plugin that learns whether a turn's request went out to the model, why it failed, and what timed out."""

import contextlib
import contextvars
import functools

from nexus_meter import current_meter
from nexus_routes import around, find

# The turn of the agent itself. A subagent's requests find None here.
current_turn = contextvars.ContextVar("nexus_turn", default=None)
# The turns that are about to send a request. Hermes does that in a thread of its own, some time later.
_sending = set()


def install(report):
    """Hermes loads only the plugins that config.yaml lists, and Nexus leaves that file alone."""
    manifest = find("PluginManifest", "hermes_cli.plugins", "hermes_cli.plugins_manifest")(name="nexus")
    manager = find("get_plugin_manager", "hermes_cli.plugins")()
    context = find("PluginContext", "hermes_cli.plugins")(manifest, manager)
    context.register_middleware("llm_execution", _around_request)
    context.register_hook("post_api_request", _on_response)
    context.register_hook("api_request_error", _on_request_error)
    context.register_hook("post_approval_response", functools.partial(_on_decision, report))


def watch_requests():
    """Learns when a request has been written. Without this, the first sign of an answer has to do."""

    def send(send, client, request, **options):
        turns = list(_sending)

        def trace(event, _):
            if event.endswith(".send_request_body.complete"):
                for turn in _sending.intersection(turns):
                    turn.ask()

        if turns and request.method == "POST":
            request.extensions = {"trace": trace, **request.extensions}
        return send(client, request, **options)

    with contextlib.suppress(LookupError):
        around(find("Client", "httpx"), "send")(send)


def _around_request(request, next_call, **_):
    if not (turn := current_turn.get()):
        return next_call(request)
    turn.attempt()
    _sending.add(turn)
    try:
        response = next_call(request)
    except Exception as error:
        turn.exception = getattr(error, "original", error)  # Middleware gets the provider's error in a wrapper.
        raise
    finally:
        _sending.discard(turn)
    turn.ask()
    return response


def _on_response(**_):
    if meter := current_meter.get():
        meter.tell()


def _on_request_error(reason=None, status_code=None, **_):
    if turn := current_turn.get():
        turn.cause = {"reason": reason, "status": status_code}


def _on_decision(report, choice=None, session_key=None, **_):
    """The TUI's backend does not tell its client when it gives up on an approval."""
    if choice == "timeout":
        report("nexus.expired", {}, conversation=session_key)
