import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../../protocol/agent.js';
import type { PlanEntry, ToolCall } from '../../../protocol/row.js';
import type { PromptReply } from '../../acp/profile.js';
import type { BridgeEvent, TurnEnd } from '../../bridge.js';
import { causeOf } from '../failures.js';
import { describeTool } from '../tools.js';

const CODE_FENCE = /^(`{3,})\w*\n(.*)\n\1$/s;

const ofSubagent = z.object({ _meta: z.object({ claudeCode: z.object({ parentToolUseId: z.string() }) }) });
const ofTool = z.object({ _meta: z.object({ claudeCode: z.object({ toolName: z.string() }) }) });
const ofLimit = z.object({
  _meta: z.object({ '_claude/rateLimit': z.object({ status: z.literal('rejected'), resetsAt: z.number() }) }),
});
const failure = z.object({ errorKind: z.string() });

/** Reads what the adapter adds to plain ACP, so that a headless record reads like a headed one. */
export class Updates {
  #resetsAt: number | undefined;
  #plan: PlanEntry[] = [];

  translate(update: JsonObject): BridgeEvent[] | undefined {
    this.#resetsAt = ofLimit.safeParse(update).data?._meta['_claude/rateLimit'].resetsAt ?? this.#resetsAt;
    return ofSubagent.safeParse(update).success ? [] : undefined;
  }

  describeTool(call: ToolCall, raw: JsonObject): ToolCall {
    const name = ofTool.safeParse(raw).data?._meta.claudeCode.toolName ?? call.name;
    return describeTool(call.id, name, jsonObject.catch({}).parse(raw.rawInput));
  }

  /** The adapter writes for an editor: it puts output in a code fence, and repeats the plan at every turn. */
  tidy(event: BridgeEvent): BridgeEvent[] {
    if (event.type === 'tool_end') return [{ ...event, output: event.output.replace(CODE_FENCE, '$2') }];
    if (event.type !== 'plan') return [event];
    const changed = !isDeepStrictEqual(event.entries, this.#plan);
    this.#plan = event.entries;
    return changed ? [event] : [];
  }

  /** The tokens in a reply leave out subagents, so `Spending` counts them all. */
  judge(end: TurnEnd, { error }: PromptReply): TurnEnd {
    const cause = causeOf(failure.safeParse(error?.data).data?.errorKind, this.#resetsAt);
    this.#resetsAt = undefined;
    return { ...end, ...cause, usage: undefined, error: end.error?.replace(/^Internal error: /, '') };
  }
}
