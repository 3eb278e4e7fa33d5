"""Runs the backend of `hermes --tui`, with a socket to the agent's host beside the TUI's own pipes.

The host gets a copy of the backend's events, and hears of the TUI's requests. It never sees the rest of a
request or a reply: those carry passwords and keys.
"""

import contextlib
import functools
import json
import os
import socket
import sys
import threading
import time
import uuid

sys.dont_write_bytecode = True  # Nothing but Nexus's own files belongs beside this one.
from nexus_agent import around, connect_tools, observe

sys.dont_write_bytecode = sys.flags.dont_write_bytecode

OPENERS = ("session.create", "session.resume", "session.activate", "session.branch")
SESSION_NOT_FOUND = 4007


class Link:
    """JSON-RPC with the host, one frame to a line."""

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(path)
        self.frames = map(json.loads, self.socket.makefile("rb"))
        self.lock = threading.Lock()

    def send(self, frame):
        line = json.dumps({"jsonrpc": "2.0", **frame}, default=str) + "\n"
        with self.lock, contextlib.suppress(OSError):
            self.socket.sendall(line.encode())

    def report(self, kind, payload, session_id=None):
        self.send({"method": "event", "params": {"type": kind, "session_id": session_id, "payload": payload}})

    def serve(self, methods):
        def answer(request):
            try:
                self.send({"id": request["id"], "result": methods[request["method"]](**request["params"])})
            except Exception as error:
                self.send({"id": request["id"], "error": {"code": -32000, "message": str(error)}})

        for request in self.frames:
            threading.Thread(target=answer, args=[request], daemon=True).start()


def equip_agents(server, link, launch):
    connect_once = functools.cache(lambda: connect_tools(launch["servers"]))

    @around(server, "_load_enabled_toolsets")
    def _(load):
        chosen = load()  # None stands for all.
        return chosen and [*chosen, *(f"mcp-{name}" for name in launch["servers"])]

    @around(server, "_make_agent")
    def _(make, session_id, /, *args, **kwargs):  # A `session_id` among the keywords is the stored id.
        connect_once()
        report = functools.partial(link.report, session_id=session_id)
        return observe(make(session_id, *args, **kwargs), launch["primer"], report)


def watch_tui(server, link):
    starting = True

    @around(server._stdio_transport.__class__, "write")
    def _(write, transport, frame):
        if frame.get("method") == "event":
            link.send(frame)
        return write(transport, frame)

    @around(server, "_block")
    def _(ask_person, kind, session_id, *args, **kwargs):
        try:
            return ask_person(kind, session_id, *args, **kwargs)
        finally:
            link.report("nexus.dialog_closed", {}, session_id)

    def open_first(handle, request):
        """A TUI whose resume fails would sit there with no session at all."""
        reply = handle(request)
        if request["method"] != "session.resume" or reply.get("error", {}).get("code") != SESSION_NOT_FOUND:
            return reply
        link.report("nexus.resume_failed", {})
        return handle({**request, "method": "session.create"})

    @around(server, "handle_request")
    def _(handle, request):
        nonlocal starting
        method, params = request.get("method"), request.get("params") or {}
        if starting and method == "session.most_recent":
            return server._ok(request["id"], {"session_id": None})  # That may be another agent's conversation.
        if method not in OPENERS:
            typed = params.get("text") if method in ("prompt.submit", "session.steer") else params.get("command")
            link.report("nexus.request", {"method": method, "typed": typed}, params.get("session_id"))
            return handle(request)
        reply = open_first(handle, request) if starting else handle(request)
        if "result" in reply:
            starting = False
            session_id = reply["result"]["session_id"]
            session = server._sessions[session_id]
            ids = {"live": session_id, "stored": session["session_key"]}
            link.report("nexus.opened", {"method": method, **ids, "running": session["running"]})
        return reply


def name_approvals(link):
    """Hermes gives approvals no id and answers the oldest. Returns a function that answers exactly one."""
    from tools import approval

    @around(approval, "_await_gateway_decision")
    def _(wait, session_key, notify, details, **kwargs):
        key = uuid.uuid4().hex
        try:
            return wait(session_key, notify, {**details, "nexus_key": key}, **kwargs)
        finally:
            link.report("nexus.approval_closed", {"nexus_key": key})

    def answer(key, choice):
        with approval._lock:
            for entry in (entry for queue in approval._gateway_queues.values() for entry in queue):
                if entry.data.get("nexus_key") == key:
                    entry.result = choice
                    entry.event.set()

    return answer


def keep_mail_literal():
    """Hermes expands @file: and @url: in a prompt, with no approval. Only the user may ask for that."""
    from agent import context_references

    @around(context_references, "parse_context_references")
    def _(parse, text):
        return [] if text.startswith("<nexus ") else parse(text)


def await_agent(server, session_id):
    """Hermes builds a session's agent in the background. A session that was closed meanwhile needs none."""
    if session := server._sessions.get(session_id):
        server._start_agent_build(session_id, session)
        if failure := server._wait_agent(session, None, timeout=None):
            raise RuntimeError(failure["error"]["message"])


def show(server, session_id, text):
    """The TUI draws only the prompts that were typed into it. It prints the text of this event as it is."""
    server._emit("review.summary", session_id, {"text": text})


def call(server, method, **params):
    reply = server.handle_request({"id": "nexus", "method": method, "params": params})
    if "error" in reply:
        raise RuntimeError(reply["error"]["message"])


def submit_as_user(server, session_id, text):
    show(server, session_id, text)
    call(server, "prompt.submit", session_id=session_id, text=text)


def submit(server, session_id, text):
    """Starts a turn as Hermes starts its own, and says whether it did. `prompt.submit` would cut a running one."""
    await_agent(server, session_id)
    if not (session := server._sessions.get(session_id)):
        return False
    while session["running"] and not session.get("inflight_turn"):
        time.sleep(0.02)  # The busy flag clears a moment after a turn's last event.
    with session["history_lock"]:
        if session["running"]:
            return False
        draft_images = session.get("attached_images", [])
        session.update(running=True, attached_images=[])
    try:
        server._ensure_session_db_row(session)
        show(server, session_id, text)
        server._run_prompt_submit(None, session_id, session, text)
    except Exception:
        session["running"] = False
        raise
    finally:
        session["attached_images"] = draft_images
    return True


def main(socket_path):
    os.environ["HERMES_PYTHON"] = sys.executable  # A Hermes that the agent runs gets a plain backend.
    link = Link(socket_path)
    launch = next(link.frames)["params"]
    try:
        from tui_gateway import entry, server

        equip_agents(server, link, launch)
        watch_tui(server, link)
        keep_mail_literal()
        methods = {
            "await_agent": functools.partial(await_agent, server),
            "submit": functools.partial(submit, server),
            "interrupt": functools.partial(call, server, "session.interrupt"),
            "submit_as_user": functools.partial(submit_as_user, server),
            "answer": name_approvals(link),
        }
    except Exception as error:
        link.report("nexus.broken", {"message": repr(error)})
        raise
    threading.Thread(target=link.serve, args=[methods], daemon=True).start()
    entry.main()


if __name__ == "__main__":
    main(sys.argv[1])
