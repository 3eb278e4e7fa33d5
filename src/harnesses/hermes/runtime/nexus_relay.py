"""Joins the JSON-RPC between the TUI and its backend as a second client.

The host gets a copy of the backend's events, and hears of each side's requests. It never sees the rest of a
request or a reply: those carry passwords and keys.
"""

import concurrent.futures
import itertools
import threading

from nexus_stdio import Stdio

OPENERS = ("session.create", "session.resume", "session.activate", "session.branch")
ATTACHERS = ("image.attach", "clipboard.paste", "input.detect_drop")
APPROVAL_FIELDS = ("command", "description", "pattern_key", "choices")
QUESTION_FIELDS = (*APPROVAL_FIELDS, "question", "questions", "multi_select", "env_var")
SESSION_NOT_FOUND = 4007


class Refused(Exception):
    pass


def _event(kind, session_id, payload):
    return {"method": "event", "params": {"type": kind, "session_id": session_id, "payload": payload}}


class Relay:
    def __init__(self, link, equip, prepare):
        self.link, self.equip, self.prepare = link, equip, prepare
        self.stdio = Stdio(self._from_tui, self._from_backend)
        self.shown = None  # The session on screen.
        self.watched = {}  # The TUI's requests whose replies matter, by id.
        self.calls, self.ids = {}, itertools.count()
        self.moves = 0  # Counts the TUI's requests that start a turn or leave a session.
        self.draft_images = {}  # What the person has attached and not yet sent, by session.
        self.answering = set()  # The sessions whose TUI shows a turn.

    def report(self, kind, payload, session_id=None, conversation=None):
        with self.stdio.in_order():
            self.link.event({"type": kind, "session_id": session_id, "conversation": conversation, "payload": payload})

    def send(self, method, **params):
        """Returns the future result. Never wait for it with a lock of the stdio held."""
        key = f"nexus-{next(self.ids)}"
        result = self.calls[key] = concurrent.futures.Future()
        self.stdio.to_hermes({"id": key, "method": method, "params": params})
        return result

    def call(self, method, **params):
        return self.send(method, **params).result()

    def stays_in(self, session_id):
        return session_id == self.shown and not any(each["method"] in OPENERS for each in list(self.watched.values()))

    def tell_tui(self, kind, session_id, payload):
        self.stdio.to_client(_event(kind, session_id, payload))

    def close_dialogs(self, session_id):
        """No event withdraws a dialog, but the TUI drops it when a message ends. So one ends, and the next begins."""
        with self.stdio.in_order():
            kinds = ["message.complete", "message.start"] if session_id in self.answering else ["message.complete"]
            # In one write: a TUI that sees itself idle in between sends the prompts that the person has queued.
            self.stdio.to_client(*(_event(kind, session_id, {}) for kind in kinds))

    def _from_tui(self, frame):
        method, params = frame.get("method"), frame.get("params") or {}
        if method is None:
            self.report("nexus.answered", {"id": frame.get("id")})
            return True
        if self.shown is None and method == "session.most_recent":  # That may be another agent's conversation.
            self.stdio.to_client({"id": frame["id"], "result": {"session_id": None}})
            return False
        if method in (*OPENERS, "session.close", "prompt.submit"):
            with self.stdio.writing:
                self.moves += 1
        if method in (*OPENERS, *ATTACHERS):
            self.watched[frame["id"]] = frame
        if method in OPENERS:
            self.equip()
            return self._resume_first(frame) if self.shown is None and method == "session.resume" else True
        session_id = params.get("session_id")
        if method == "prompt.submit":
            self.draft_images.pop(session_id, None)
        elif method == "image.detach" and params.get("path") in self.draft_images.get(session_id, []):
            self.draft_images[session_id].remove(params["path"])
        typed = params.get("text") if method in ("prompt.submit", "session.steer") else params.get("command")
        self.report("nexus.request", {"method": method, "typed": typed}, session_id)
        return True

    def _resume_first(self, frame):
        try:
            frame["params"]["session_id"] = self.prepare(frame["params"]["session_id"])
            self.stdio.to_hermes(frame)
        except Exception as error:
            self.link.event({"type": "nexus.unopened", "payload": {"message": str(error)}})
        return False

    def _from_backend(self, frame):
        method, key = frame.get("method"), frame.get("id")
        if method == "event":
            self.link.event(frame["params"])
            self._follow_turn(frame["params"])
        elif method:
            params = frame.get("params") or {}
            asked = {"id": key, "method": method, **{name: params.get(name) for name in QUESTION_FIELDS}}
            self.link.event({"type": "nexus.question", "session_id": params.get("session_id"), "payload": asked})
        elif call := self.calls.pop(key, None):
            if "error" in frame:
                call.set_exception(Refused(frame["error"].get("message")))
            else:
                call.set_result(frame.get("result") or {})
            return False
        elif request := self.watched.pop(key, None):
            return (self._on_opened if request["method"] in OPENERS else self._on_attached)(request, frame)
        return True

    def _follow_turn(self, event):
        if event["type"] == "message.start":
            self.answering.add(event.get("session_id"))
        elif event["type"] in ("message.complete", "error"):
            self.answering.discard(event.get("session_id"))

    def _on_opened(self, request, reply):
        method, error = request["method"], reply.get("error")
        if error and self.shown is None and method == "session.resume" and error.get("code") == SESSION_NOT_FOUND:
            # A TUI whose resume fails would sit there with no session at all.
            self.link.event({"type": "nexus.resume_failed"})
            fresh = {**request, "method": "session.create", "params": {"cols": request["params"].get("cols", 80)}}
            self.watched[fresh["id"]] = fresh
            threading.Thread(target=self.stdio.to_hermes, args=[fresh]).start()  # This thread must go on reading.
            return False
        if error:
            if self.shown is None:
                self.link.event({"type": "nexus.unopened", "payload": {"message": error.get("message")}})
            return True
        result = reply["result"]
        stored = result.get("stored_session_id") or result.get("session_key") or result.get("resumed")
        opened = {"method": method, "live": result["session_id"], "stored": stored, "running": result.get("running")}
        self.link.event({"type": "nexus.opened", "payload": opened})
        self.shown = result["session_id"]
        return True

    def _on_attached(self, request, reply):
        result = reply.get("result") or {}
        if result.get("attached") or result.get("is_image"):
            self.draft_images.setdefault(request["params"]["session_id"], []).append(result["path"])
        return True
