"""Runs the backend of `hermes --tui`, and serves the agent's host over a socket beside the TUI's own pipes."""

import contextlib
import functools
import json
import os
import re
import runpy
import socket
import sys
import threading

sys.dont_write_bytecode = True  # Nothing but Nexus's own files belongs beside this one.
import nexus_sessions
from nexus_agent import Equipment
from nexus_relay import Refused, Relay
from nexus_routes import around, enter_checkout, find, optional, owners

sys.dont_write_bytecode = sys.flags.dont_write_bytecode

# Hermes expands @file: and its like with no approval, and drops what looks like the remains of a paste.
TRIGGERS = re.compile(r"(?<=@)(?=diff\b|staged\b|[\w-]+:)|(?<=0[01])(?=~)")
WORD_JOINER = "\u2060"
SHOWN_LENGTH = 4000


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

    def event(self, params):
        self.send({"method": "event", "params": params})

    def serve(self, service):
        def answer(request):
            try:
                self.send({"id": request["id"], "result": getattr(service, request["method"])(**request["params"])})
            except Exception as error:
                self.send({"id": request["id"], "error": {"code": -32000, "message": str(error)}})

        for request in self.frames:
            threading.Thread(target=answer, args=[request], daemon=True).start()


class TuiEquipment(Equipment):
    mail = ("", "")  # The latest, as it was submitted and as it was written.

    def is_own(self, options):
        return bool(options.get("clarify_callback"))  # No other agent can put a question to the person.

    def install_before_build(self):
        """Installing imports the agent, which takes a second. Hermes leaves that until it has drawn the conversation."""
        install, lock = functools.cache(self.install), threading.Lock()

        def build(make, *args, **options):
            with lock:
                install()
            return make(*args, **options)

        with contextlib.suppress(LookupError, AttributeError):
            [server] = owners("_make_agent", "tui_gateway.server")
            if server._make_agent.__globals__ is vars(server):  # If it only passes the name on, it may not be called.
                return around(server, "_make_agent")(build)
        install()

    def prepare(self, conversation):
        """Returns the conversation to open, in place of the first that the TUI asks for. Raises if a fork fails."""
        cwd = self.launch["cwd"]
        if self.launch["forkOf"] and not nexus_sessions.tip(conversation):
            conversation = self.sessions.fork(self.launch["forkOf"], cwd)
        with contextlib.suppress(LookupError):
            cwd = find("_launch_configured_cwd", "tui_gateway.server")() or cwd  # As for a new conversation.
        with optional("sessions", self.report):
            self.sessions.take_up(nexus_sessions.tip(conversation), cwd)
        return conversation

    def disarm(self, text):
        self.mail = (TRIGGERS.sub(WORD_JOINER, text), text)
        return self.mail[0]

    def restore(self, prompt):
        return prompt.replace(*self.mail) if isinstance(prompt, str) else prompt


class Service:
    """What the host may ask for."""

    def __init__(self, relay, equipment):
        self.relay, self.equipment = relay, equipment

    def call(self, method, params):
        return self.relay.call(method, **params)

    def status(self, session_id):
        """`idle`, `starting`, `working`, `waiting` or `gone`; `unknown` from a backend that does not say."""
        try:
            sessions = self.relay.call("session.active_list")["sessions"]
            return next((session["status"] for session in sessions if session["id"] == session_id), "gone")
        except (Refused, KeyError):
            return "unknown"

    def pending(self, session_id):
        """What the screen does not show. A session works on while its goal is judged, or after the TUI has left it."""
        try:
            turns = any(session["status"] != "idle" for session in self.relay.call("session.active_list")["sessions"])
        except (Refused, KeyError):
            turns = False
        images = bool(self.relay.draft_images.get(session_id))
        return {"images": images, "turns": turns, "jobs": self.equipment.has_jobs()}

    def history(self, session_id, id):
        return nexus_sessions.history(id)

    def ended_jobs(self, session_id, ids):
        """`process.list` would leave out the commands that began before a compaction."""
        with optional("jobs", self.relay.report):
            registry = find("process_registry", "tools.process_registry")
            return [id for id in ids if not (job := registry.get(id)) or job.exited]
        return ids

    def submit(self, session_id, text):
        """Starts a turn, and says so with `sent`, unless the session is taken: `prompt.submit` would cut a turn."""
        relay = self.relay
        moves = relay.moves
        if (status := self.status(session_id)) not in ("idle", "unknown"):
            return status
        with relay.stdio.writing:
            if relay.moves != moves or not relay.stays_in(session_id):
                return "working"
            relay.link.event({"type": "nexus.submitted", "session_id": session_id, "payload": {"text": text}})
            self._show(session_id, text)
            for path in relay.draft_images.get(session_id, []):
                relay.send("image.detach", session_id=session_id, path=path)
            reply = relay.send("prompt.submit", session_id=session_id, text=self.equipment.disarm(text))
        if reply.exception() and self.status(session_id) == "gone":
            return "gone"
        reply.result()
        return "sent"

    def settle(self, session_id, left):
        """The mail is read or given back. A session that the TUI has left must not go on to read it as well."""
        with contextlib.suppress(Refused):
            if left:
                self.relay.call("session.interrupt", session_id=session_id)
            for path in self.relay.draft_images.get(session_id, []):  # The mail's turn would have taken them.
                self.relay.call("image.detach", session_id=session_id, path=path)
                self.relay.call("image.attach", session_id=session_id, path=path)

    def submit_as_user(self, session_id, text):
        self.relay.report("nexus.request", {"method": "prompt.submit", "typed": text}, session_id)
        self._show(session_id, text)
        self.relay.call("prompt.submit", session_id=session_id, text=text)

    def respond(self, session_id, id, kind, result, note):
        """Answers what the backend put to the TUI as a request, and takes its dialog off the screen."""
        self.relay.tell_tui("request.cancel", session_id, {"id": id, "method": kind, "reason": "resolved"})
        self._show(session_id, note)
        self.relay.stdio.to_hermes({"id": id, "result": result})

    def answer(self, session_id, kind, params, note, alone):
        """Answers what the backend asked with an event. The dialog goes first, since another may follow at once."""
        if alone:
            self.relay.close_dialogs(session_id)
        self._show(session_id, note)
        return self.relay.call(f"{kind}.respond", session_id=session_id, **params)

    def _show(self, session_id, text):
        """The TUI draws only the prompts that were typed into it. It prints the text of this event as it is."""
        shown = text if len(text) <= SHOWN_LENGTH else f"{text[:SHOWN_LENGTH]}…"
        self.relay.tell_tui("review.summary", session_id, {"text": shown})


def main(socket_path, root, *args):
    os.environ["HERMES_PYTHON"] = sys.executable  # A Hermes that the agent runs gets a plain backend.
    if "-m" not in args:
        os.execv(sys.executable, [sys.executable, *args])
    enter_checkout(root)
    link = Link(socket_path)
    launch = next(link.frames)["params"]
    # The agent's modules are slow to import, and the TUI gives its backend only so long to say hello.
    relay = Relay(link, functools.cache(lambda: equipment.install_before_build()), lambda id: equipment.prepare(id))
    equipment = TuiEquipment(launch, relay.report)
    relay.stdio.start()
    threading.Thread(target=link.serve, args=[Service(relay, equipment)], daemon=True).start()
    sys.argv = list(args[args.index("-m") + 1 :])
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
