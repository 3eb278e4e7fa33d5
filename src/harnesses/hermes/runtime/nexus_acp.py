"""Runs `hermes <flags> acp`, and adds reports to its output. Whatever cannot be added, plain ACP does without."""

import inspect
import json
import os
import sys

sys.dont_write_bytecode = True  # Nothing but Nexus's own files belongs beside this one.
import nexus_sessions
from nexus_agent import Equipment, hint_primer
from nexus_routes import around, enter_checkout, find, optional, owners
from nexus_stdio import Stdio

sys.dont_write_bytecode = sys.flags.dont_write_bytecode

A_YEAR = 365 * 24 * 3600


class AcpEquipment(Equipment):
    without_server = "tool_timeout"  # ACP's own list brings the server too, but has no field for that.

    def is_own(self, options):
        return options.get("platform") == "acp" and not options.get("parent_session_id")

    def adjust(self, options):
        """`hermes acp` accepts --model and --provider, and ignores them."""
        model, provider = self.launch.get("model"), self.launch.get("provider")
        if provider:
            try:
                resolve = find("resolve_runtime_provider", "hermes_cli.runtime_provider")
            except LookupError as error:
                return self.report("nexus.lost", {"feature": "model", "why": str(error)})
            runtime = resolve(requested=provider)
            for key in ("provider", "api_mode", "base_url", "api_key", "command"):
                options[key] = runtime.get(key)
            options["args"] = list(runtime.get("args") or [])
            if "credential_pool" in options:
                options["credential_pool"] = runtime.get("credential_pool")
        if model:
            options["model"] = model


def ask_nexus_for_approvals():
    """Unless the user has chosen a mode, Hermes lets a model approve commands."""
    read_config = find("read_raw_config", "hermes_cli.config")

    def manual_by_default(read_mode):
        mode = read_mode()
        return "manual" if mode == "smart" and "mode" not in (read_config().get("approvals") or {}) else mode

    for owner in owners("_get_approval_mode", "tools.approval_context", "tools.approval"):
        around(owner, "_get_approval_mode")(manual_by_default)


def wait_for_approvals():
    """Hermes denies after a minute, which suits only someone who is watching."""
    makers = {"make_approval_callback": "server", "make_acp_edit_approval_requester": "edit_approval"}
    for name, module in makers.items():
        (owner,) = owners(name, f"acp_adapter.{module}")
        if "timeout" not in inspect.signature(getattr(owner, name)).parameters:
            raise LookupError(f"{name} takes no timeout")
        around(owner, name)(lambda make, *args, **kwargs: make(*args, **{**kwargs, "timeout": A_YEAR}))


def keep_subagents_in_the_turn():
    """Over ACP nothing would bring a background subagent's result back."""
    (owner,) = owners("async_delivery_supported", "gateway.session_context")
    owner.async_delivery_supported = lambda: False


class Relay:
    def __init__(self, launch):
        self.equipment, self.equipped, self.session = AcpEquipment(launch, self.report), False, None
        self.losses = []  # Until the host asks for them.
        self.stdio = Stdio(self.from_client, lambda frame: True)

    def report(self, kind, payload, conversation=None):
        frame = {"method": "_nexus/report", "params": {"type": kind, "payload": payload}}
        if conversation:  # A turn's reports travel as its updates, so that they confirm its mail.
            update = {"sessionUpdate": "session_info_update", "_meta": {"nexus": frame["params"]}}
            frame = {"method": "session/update", "params": {"sessionId": self.session, "update": update}}
        with self.stdio.in_order():
            if kind == "nexus.lost" and self.losses is not None:
                self.losses.append(payload)
            else:
                self.stdio.to_client(frame)

    def from_client(self, frame):
        method = frame.get("method", "")
        if method == "_nexus/losses":
            with self.stdio.in_order():
                self.stdio.to_client({"id": frame["id"], "result": {"losses": self.losses}})
                self.losses = None
            return False
        if method == "_nexus/has_jobs":
            self.stdio.to_client({"id": frame["id"], "result": self.equipment.has_jobs()})
            return False
        if method == "_nexus/history":
            try:
                reply = {"result": nexus_sessions.history(frame["params"]["sessionId"])}
            except Exception as error:
                reply = {"error": {"code": -32603, "message": str(error)}}
            self.stdio.to_client({"id": frame["id"], **reply})
            return False
        if method == "session/prompt":
            self.session = frame["params"]["sessionId"]
        # No sooner: Hermes must apply --profile and --yolo before the modules that read them are imported.
        if method.startswith("session/") and not self.equipped:
            self.equipped = True
            self.equip()
        if method in ("session/load", "session/fork"):
            with optional("sessions", self.report):
                sessions, params = self.equipment.sessions, frame["params"]
                if method == "session/fork":
                    sessions.expose(params["sessionId"])
                else:
                    sessions.take_up(params["sessionId"], params["cwd"])
        return True

    def equip(self):
        self.equipment.install()
        with optional("approval_mode", self.report):
            ask_nexus_for_approvals()
        with optional("approval_wait", self.report):
            wait_for_approvals()
        with optional("subagents", self.report):
            keep_subagents_in_the_turn()


def main():
    launch = json.loads(os.environ.pop("NEXUS_HERMES_LAUNCH"))
    args = sys.argv[1:]  # Importing the CLI takes --profile out of it.
    try:
        enter_checkout(launch.get("root"))
        hermes = find("main", "hermes_cli.main")
    except Exception:
        hint_primer(launch["primer"])
        os.execv(launch["program"], [launch["program"], *args])
    Relay(launch).stdio.start()
    sys.exit(hermes())


if __name__ == "__main__":
    main()
