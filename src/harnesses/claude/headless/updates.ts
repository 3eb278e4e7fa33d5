import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../../protocol/agent.js';
import type { ToolCall } from '../../../protocol/row.js';
import type { PromptReply } from '../../acp/profile.js';
import type { BridgeEvent, TurnEnd } from '../../bridge.js';
import { limitOf } from '../limits.js';
import { describeTool } from '../tools.js';

const ofSubagent = z.object({ _meta: z.object({ claudeCode: z.object({ parentToolUseId: z.string() }) }) });
const ofTool = z.object({ _meta: z.object({ claudeCode: z.object({ toolName: z.string() }) }) });
const ofLimit = z.object({
  _meta: z.object({ '_claude/rateLimit': z.object({ status: z.literal('rejected'), resetsAt: z.number() }) }),
});
const failure = z.object({ errorKind: z.string() });
const cacheWrites = z.object({ usage: z.object({ cachedWriteTokens: z.number() }) });

/** Reads what the adapter adds to plain ACP, so that a headless record reads like a headed one. */
export class Updates {
  #resetsAt: number | undefined;

  translate(update: JsonObject): BridgeEvent[] | undefined {
    this.#resetsAt = ofLimit.safeParse(update).data?._meta['_claude/rateLimit'].resetsAt ?? this.#resetsAt;
    return ofSubagent.safeParse(update).success ? [] : undefined;
  }

  describeTool(call: ToolCall, raw: JsonObject): ToolCall {
    const name = ofTool.safeParse(raw).data?._meta.claudeCode.toolName ?? call.name;
    return describeTool(call.id, name, jsonObject.catch({}).parse(raw.rawInput));
  }

  judge(end: TurnEnd, { result, error }: PromptReply): TurnEnd {
    const limit = limitOf(failure.safeParse(error?.data).data?.errorKind, this.#resetsAt);
    this.#resetsAt = undefined;
    const written = cacheWrites.safeParse(result).data?.usage.cachedWriteTokens ?? 0;
    return { ...end, limit, usage: end.usage && { ...end.usage, inputTokens: end.usage.inputTokens + written } };
  }
}
