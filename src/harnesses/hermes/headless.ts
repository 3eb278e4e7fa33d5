import * as z from 'zod';
import type { JsonObject } from '../../protocol/agent.js';
import { startAcp } from '../acp/bridge.js';
import type { AcpProfile } from '../acp/profile.js';
import type { Bridge, BridgeContext, BridgeEvent, TurnEnd } from '../bridge.js';
import { acpArgs } from './argv.js';
import { equipment, findPython } from './python.js';
import { readResult, TOOLS_MISSING, translateTool } from './reports.js';
import { returningUnread } from './unread.js';

const carrier = z.object({ _meta: z.object({ nexus: z.object({ type: z.string(), payload: z.unknown() }) }) });
// Our reports say the same sooner, with the tool's name and arguments.
const REPORTED_UPDATES = new Set<unknown>(['tool_call', 'tool_call_update', 'plan']);

export function startHeadless(context: BridgeContext): Promise<Bridge> {
  return startAcp(returningUnread(context), profile(context));
}

function profile(context: BridgeContext): AcpProfile {
  const turn = new AcpTurn();
  return {
    command: {
      program: findPython(context),
      args: [context.asset('hermes/nexus_acp.py'), ...acpArgs(context.argv)],
      env: { NEXUS_HERMES_LAUNCH: JSON.stringify(equipment(context)) },
    },
    bringsMcp: true,
    // For an unknown id, `session/resume` quietly starts afresh and `session/load` answers with an empty result.
    alwaysLoad: true,
    isLoaded: (reply) => 'modes' in reply,
    translate: (update) => turn.translate(update),
    judge: (end) => turn.judge(end),
  };
}

/** Over ACP a failed turn looks like a good one, with the error as its answer. Our reports tell them apart. */
export class AcpTurn {
  #reported?: TurnEnd;

  translate(update: JsonObject): BridgeEvent[] | undefined {
    const report = carrier.safeParse(update).data?._meta.nexus;
    if (report?.type === 'nexus.prompt') return [{ type: 'turn_start' }];
    if (report?.type === 'nexus.tools_missing') return [TOOLS_MISSING];
    if (report?.type === 'nexus.tool') return translateTool(report.payload);
    if (report?.type === 'nexus.result') this.#reported = readResult(report.payload);
    const isExcuse = this.#reported && this.#reported.outcome !== 'completed';
    return isExcuse || REPORTED_UPDATES.has(update.sessionUpdate) ? [] : undefined;
  }

  judge(end: TurnEnd): TurnEnd {
    const reported = this.#reported;
    this.#reported = undefined;
    return reported ?? end;
  }
}
