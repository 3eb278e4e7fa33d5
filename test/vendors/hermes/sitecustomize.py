"""Makes the installed Hermes look to Nexus as a later one might, while Hermes itself works on as before.

HIDDEN lists patterns of `module.name`. Nexus finds none of those, except under the module that MOVED gives for it.
With ASKS_BY_REQUEST, the TUI's backend sends approvals as requests to its client, and takes the response.
"""

import fnmatch
import importlib.machinery
import json
import os
import sys
import types

HIDDEN = os.environ.get("HIDDEN", "").split()
MOVED = json.loads(os.environ.get("MOVED", "{}"))
PACKAGES = ("acp_adapter", "agent", "gateway", "hermes_cli", "run_agent", "tools", "tui_gateway")


class Hiding(types.ModuleType):
    def __getattribute__(self, name):
        asker = sys._getframe(1).f_code.co_filename
        if "/nexus_" in asker and not name.startswith("__"):
            if any(fnmatch.fnmatchcase(f"{vars(self)['__name__']}.{name}", pattern) for pattern in HIDDEN):
                raise AttributeError(name)
        return super().__getattribute__(name)


class Moved(types.ModuleType):
    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(importlib.import_module(MOVED[self.__name__]), name)

    def __setattr__(self, name, value):
        setattr(importlib.import_module(MOVED[self.__name__]), name, value)


def ask_by_request(server):
    dispatch, asked = server.dispatch, {}

    def ask(session_id, details):
        asked[key := f"srq-{len(asked)}"] = session_id
        params = {"session_id": session_id, "request_id": key, "command": details["command"]}
        server.write_json({"jsonrpc": "2.0", "id": key, "method": "approval", "params": params})

    def take(frame, *rest):
        if "method" in frame:
            return dispatch(frame, *rest)
        if "result" in frame:
            params = {"session_id": asked[frame["id"]], **frame["result"]}
            dispatch({"id": 0, "method": "approval.respond", "params": params})

    server._emit_approval_request, server.dispatch = ask, take


load = importlib.machinery.SourceFileLoader.exec_module


def exec_module(loader, module):
    load(loader, module)
    if module.__name__ == "tui_gateway.server" and os.environ.get("ASKS_BY_REQUEST"):
        ask_by_request(module)
    if module.__name__.split(".")[0] in PACKAGES and type(module) is types.ModuleType:
        module.__class__ = Hiding


importlib.machinery.SourceFileLoader.exec_module = exec_module
sys.modules.update({name: Moved(name) for name in MOVED})
