"""Runs `hermes <flags> acp`. Reports travel in the `_meta` of session updates, in order with all the others."""

import asyncio
import functools
import json
import os
import sys

sys.dont_write_bytecode = True  # Nothing but Nexus's own files belongs beside this one.
from nexus_agent import around, connect_tools, observe

sys.dont_write_bytecode = sys.flags.dont_write_bytecode


def open_reports():
    """Returns a function that sends a report from a turn's thread, and waits until it is written."""
    from acp.schema import SessionInfoUpdate
    from acp_adapter.events import _send_update
    from acp_adapter.server import HermesACPAgent

    client = {}

    @around(HermesACPAgent, "on_connect")
    def _(on_connect, server, connection):
        client.update(conn=connection, loop=asyncio.get_running_loop())
        on_connect(server, connection)

    def report(session_id, kind, payload):
        meta = {"nexus": {"type": kind, "payload": payload}}
        update = SessionInfoUpdate(session_update="session_info_update", field_meta=meta)
        _send_update(session_id=session_id, update=update, **client)

    return report


def equip_agents(launch, flags, report):
    from acp_adapter import session

    connect_once = functools.cache(lambda: connect_tools(launch["servers"]))

    @around(session, "_expand_acp_enabled_toolsets")
    def _(expand, toolsets=None, mcp_server_names=None):
        return expand(toolsets, [*(mcp_server_names or []), *launch["servers"]])

    @around(session.SessionManager, "_make_agent")
    def _(make, manager, **options):
        connect_once()
        # `hermes acp` accepts these two flags and ignores them.
        if flags.model:
            options["model"] = flags.model
        if flags.provider:
            options.update(requested_provider=flags.provider, base_url=None, api_mode=None)
        agent = make(manager, **options)

        @around(agent, "run_conversation")
        def _(run, *args, **kwargs):
            # Some cancelled turns end with None here. The server fails on that, and stays busy for ever.
            result = run(*args, **kwargs)
            return {**result, "final_response": result.get("final_response") or ""}

        return observe(agent, launch["primer"], functools.partial(report, options["session_id"]))


def leave_approvals_to_nexus():
    from acp_adapter import edit_approval, server
    from hermes_cli.config import read_raw_config
    from tools import approval

    # Unless the user has chosen a mode, Hermes lets a model approve commands.
    @around(approval, "_get_approval_mode")
    def _(read_mode):
        mode = read_mode()
        return "manual" if mode == "smart" and "mode" not in (read_raw_config().get("approvals") or {}) else mode

    # Hermes denies after a minute, which suits only someone who is watching.
    for owner, name in ((server, "make_approval_callback"), (edit_approval, "make_acp_edit_approval_requester")):
        setattr(owner, name, functools.partial(getattr(owner, name), timeout=None))


def main():
    launch = json.loads(os.environ.pop("NEXUS_HERMES_LAUNCH"))
    import hermes_cli.main as cli

    # No sooner: --profile and --yolo must be applied before the modules that read them are imported.
    @around(cli, "cmd_acp")
    def _(serve, flags):
        equip_agents(launch, flags, open_reports())
        leave_approvals_to_nexus()
        serve(flags)

    cli.main()


if __name__ == "__main__":
    main()
