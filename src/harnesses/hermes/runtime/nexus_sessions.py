"""Reads Hermes's stored conversations, and fits one to the agent before Hermes opens it. All goes through its own classes."""

import contextlib
import json
import os
import re
import types

from nexus_routes import around, find

WORKED_IN = re.compile(r"^Current working directory: (.*)$", re.MULTILINE)
ROUTE = ("model", "provider", "base_url", "api_mode", "billing_provider", "billing_base_url")
BRANCH = "_branched_from"
MESSAGE_FIELDS = ("role", "content", "reasoning", "tool_calls", "tool_call_id", "timestamp", "compacted")


def _database():
    return contextlib.closing(find("SessionDB", "hermes_state")())


def _settings(row):
    return json.loads((row or {}).get("model_config") or "{}")


def tip(conversation):
    """The id that it has had since its last compaction, or None if it is not stored."""
    with _database() as db:
        return db.resolve_resume_session_id(conversation) if db.get_session(conversation) else None


def history(conversation):
    """All its messages, with those that a compaction has put away. A branch has its own copy of its parent's."""
    messages, seen = [], set()
    with _database() as db:
        while conversation not in seen and (row := db.get_session(conversation)):
            kept = [each for each in db.get_messages(conversation, True) if each["active"] or each.get("compacted")]
            messages[:0] = [{**each, "compacted": True} if seen else each for each in kept]
            seen.add(conversation)
            conversation = None if BRANCH in _settings(row) else row["parent_session_id"]
    return [{name: message.get(name) for name in MESSAGE_FIELDS} for message in messages]


class Sessions:
    def __init__(self, launch):
        self.launch = launch
        self.viewed = set()  # The conversations that Hermes sees as `_view` has them.
        self.own = None
        self.forgets_model = launch["forgetsModel"]
        self.installed = False

    def take_up(self, conversation, cwd):
        """Hermes would go back to the directory of a conversation, and reuse the prompt that it built there."""
        with _database() as db:
            self.own = self.expose(conversation)
            if not (row := db.get_session(self.own)):
                return
            if row.get("cwd") not in (None, cwd):
                db.update_session_cwd(self.own, cwd)
            before = WORKED_IN.search(row.get("system_prompt") or "")
            if before and os.path.realpath(before[1]) != os.path.realpath(cwd):
                db.update_system_prompt(self.own, None)

    def expose(self, conversation):
        if not self.installed:
            store = find("SessionDB", "hermes_state")
            around(store, "get_session")(self._view)
            around(store, "update_session_meta")(self._keep_branch)
            self.installed = True
        self.viewed.add(conversation)
        return conversation

    def fork(self, conversation, cwd):
        """By the fork of its ACP server. The TUI's would reopen the parent, and stores no tool calls."""
        manager = find("SessionManager", "acp_adapter.session")
        with _database() as db:
            parent = self.expose(db.resolve_resume_session_id(conversation))
            branch = manager(agent_factory=types.SimpleNamespace, db=db).fork_session(parent, cwd=cwd)
            if not branch or not db.get_session(branch.session_id):
                raise LookupError(f"it found no conversation {conversation} to fork")
        return branch.session_id

    def on_built(self, agent):
        """The model that has taken the place of the stored one is stored, for the revivals to come."""
        if not self.forgets_model or agent.session_id != self.own:
            return
        with _database() as db:
            settings = {**_settings(db.get_session(self.own)), "provider": agent.provider}
            db.update_session_meta(self.own, json.dumps(settings), agent.model)
        self.forgets_model = False

    def _view(self, get, db, conversation, *args, **options):
        row = get(db, conversation, *args, **options)
        if not row or conversation not in self.viewed:
            return row
        if row.get("source") in ("tui", "cli"):  # Its ACP server loads only what began there.
            row = {**row, "source": "acp"}
        if self.forgets_model:
            settings = {key: value for key, value in _settings(row).items() if key not in ROUTE}
            row = {**row, **dict.fromkeys(ROUTE), "model_config": json.dumps(settings)}
        return row

    def _keep_branch(self, update, db, conversation, settings, *args, **options):
        """Its ACP server drops this mark, without which a resume of the parent would go on in the branch."""
        if parent := _settings(db.get_session(conversation)).get(BRANCH):
            settings = json.dumps({**json.loads(settings), BRANCH: parent})
        return update(db, conversation, settings, *args, **options)
