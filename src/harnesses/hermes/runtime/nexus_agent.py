"""Gives Hermes's agent its tools and its primer, and reports its turns, through the class that Hermes documents."""

import contextlib
import contextvars
import functools
import os
import re
import weakref

import nexus_plugin
from nexus_meter import Meter
from nexus_routes import around, find, optional
from nexus_sessions import Sessions
from nexus_turn import Turn

TOOLSET = "mcp-nexus"
DM_TOOL = re.compile(r"mcp_+nexus_+dm")


def hint_primer(primer):
    """Second best: Hermes stores this hint with a conversation, so a revival cannot change it."""
    os.environ["HERMES_ENVIRONMENT_HINT"] = f"{os.environ.get('HERMES_ENVIRONMENT_HINT', '')}\n\n{primer}".strip()


class Equipment:
    """Each mode says which agents are Nexus's own. All others are helpers, such as subagents."""

    without_server = "server"

    def __init__(self, launch, report):
        self.launch, self.report = launch, report
        self.sessions = Sessions(launch)
        self.costs = weakref.WeakKeyDictionary()  # Of each own agent, as far as reported.
        self.helpers = set()  # The meters of those that are at work.
        self.plugged = self.connected = False
        self.register_servers = self.explain = None

    def is_own(self, options):
        raise NotImplementedError

    def adjust(self, options):
        """May change the arguments that an own agent is built with."""

    def restore(self, prompt):
        return prompt

    def install(self):
        try:
            agents = find("AIAgent", "run_agent")
            around(agents, "run_conversation")(self._run)
            around(agents, "__init__")(self._build)
        except Exception as error:
            self.report("nexus.lost", {"feature": "reports", "why": str(error)})
            return hint_primer(self.launch["primer"])
        if os.environ.get("HERMES_SAFE_MODE", "").strip().lower() in ("1", "true", "yes", "on"):
            self.report("nexus.lost", {"feature": "safe_mode", "why": ""})
            return
        with optional("plugin", self.report):
            nexus_plugin.install(self.report)
            nexus_plugin.watch_requests()
            self.plugged = True
        with optional("reset_time", self.report):
            self.explain = find("extract_api_error_context", "agent.agent_runtime_helpers")
        with optional(self.without_server, self.report):
            self.register_servers = find("register_mcp_servers", "tools.mcp_tool_discovery", "tools.mcp_tool")
        with contextlib.suppress(Exception):  # Only a warning depends on it.
            if find("read_raw_config", "hermes_cli.config")()["mcp_servers"]["nexus"].get("enabled", True):
                self.report("nexus.lost", {"feature": "name", "why": ""})

    def has_jobs(self):
        """Helpers are threads, and a command may run on another machine, so the host sees no process of either."""
        with optional("jobs", self.report):
            if find("process_registry", "tools.process_registry").has_any_active():
                return True
        return bool(self.helpers)

    def _build(self, build, agent, *args, **options):
        if self.is_own(options):
            self.adjust(options)
            options["enabled_toolsets"] = self._connect(options.get("enabled_toolsets"))
            self.costs[agent] = 0
        build(agent, *args, **options)
        if agent in self.costs:
            self._tell_model(agent)
            with optional("sessions", self.report):
                self.sessions.on_built(agent)

    def _tell_model(self, agent):
        if model := getattr(agent, "model", None):
            self.report("nexus.model", model)

    def _connect(self, toolsets):
        """Starts the nexus server unless it runs, and returns the toolsets with ours. None stands for all."""
        if not self.register_servers:
            return toolsets
        with optional("server", self.report):
            self.connected = any(map(DM_TOOL.fullmatch, self.register_servers({"nexus": self.launch["server"]})))
            if not self.connected:
                raise RuntimeError("its MCP server did not start")
        return toolsets if toolsets is None or TOOLSET in toolsets else [*toolsets, TOOLSET]

    def _run(self, run, agent, user_message, *args, **options):
        if agent not in self.costs:
            return contextvars.copy_context().run(self._help, run, agent, user_message, *args, **options)
        report = functools.partial(self.report, conversation=options.get("task_id") or agent.session_id)
        prompt = self.restore(user_message)
        if options.get("persist_user_message"):
            options["persist_user_message"] = self.restore(options["persist_user_message"])
        report("nexus.prompt", {"text": prompt if isinstance(prompt, str) else ""})
        if self.connected:  # /reload-mcp and /tools keep only what config.yaml lists.
            agent.enabled_toolsets = self._connect(getattr(agent, "enabled_toolsets", None))
        turn = Turn(agent, report, Meter(agent, self.report, self.costs))
        try:
            with turn.meter.running(), turn.observed(self.launch["primer"]):
                result = run(agent, prompt, *args, **options)
        except Exception as error:
            self._end(turn, {"error": str(error)})
            raise
        self._end(turn, result)
        # Some cancelled turns end with None here. The ACP server fails on that, and stays busy for ever.
        return {**result, "final_response": result.get("final_response") or ""}

    def _help(self, run, agent, *args, **options):
        nexus_plugin.current_turn.set(None)
        meter = Meter(agent, self.report, self.costs)
        self.helpers.add(meter)
        try:
            with meter.running():
                return run(agent, *args, **options)
        finally:
            meter.tell()
            self.helpers.discard(meter)

    def _end(self, turn, result):
        agent, interrupted = turn.agent, bool(result.get("interrupted"))
        end = {"interrupted": interrupted, "error": result.get("error"), "reason": result.get("failure_reason")}
        end.update(completed=result.get("completed"), exit=result.get("turn_exit_reason"))
        if turn.exception and self.explain:
            with optional("reset_time", self.report):
                end["reset_at"] = self.explain(turn.exception).get("reset_at")
        # Where Hermes hands its turns to Codex, no request passes the plugin.
        sees_requests = self.plugged and getattr(agent, "api_mode", None) != "codex_app_server"
        if sees_requests and not turn.attempted and not interrupted:
            with optional("plugin", self.report):
                nexus_plugin.install(self.report)  # Some tools reload all plugins, which drops this one.
        names = getattr(agent, "valid_tool_names", None) or ()
        if self.connected and names and "tool_search" not in names and not any(map(DM_TOOL.fullmatch, names)):
            self.report("nexus.lost", {"feature": "toolset", "why": ""})
        self._tell_model(agent)  # It may have fallen back to another.
        unread = sees_requests and interrupted and not turn.asked
        turn.report("nexus.result", {**end, **turn.cause, "unread": unread, "used": turn.meter.take()})
