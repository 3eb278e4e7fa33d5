import * as z from 'zod';
import { LIMITS } from '../../protocol/limits.js';
import { clip } from '../../text/strings.js';
import type { BridgeEvent, TurnEnd } from '../bridge.js';
import { listOf, text } from '../shared/lenient.js';
import { planEntry } from '../shared/tools.js';
import { textOf } from './content.js';
import { causeOf, needsLogin } from './errors.js';
import type { PromptReply } from './profile.js';
import { translateTool, type Calls, type DescribeTool } from './tool-calls.js';
import { fieldsOf } from './tool-content.js';

const STOPPED_SHORT = new Map([
  ['max_tokens', 'The model ran out of output tokens.'],
  ['max_turn_requests', 'The turn reached its limit of model requests.'],
  ['refusal', 'The model refused to go on.'],
]);

const entries = listOf(
  z.object({ content: z.string(), status: text }).transform(({ content, status }) => planEntry(content, status)),
);

const update = z.discriminatedUnion('sessionUpdate', [
  z.object({
    sessionUpdate: z.enum(['agent_message_chunk', 'agent_thought_chunk']),
    content: z.unknown().transform(textOf).pipe(z.string()),
    messageId: text,
  }),
  z.looseObject({ sessionUpdate: z.enum(['tool_call', 'tool_call_update']), toolCallId: z.string() }),
  z.object({ sessionUpdate: z.literal('plan'), entries }),
  z.object({ sessionUpdate: z.literal('plan_update'), plan: z.object({ type: z.literal('items'), entries }) }),
  z.object({ sessionUpdate: z.literal('notice'), title: z.string(), description: text }),
  z.object({ sessionUpdate: z.literal('compaction_update'), status: z.enum(['completed', 'failed']), error: text }),
]);

/** What has to be remembered between the updates of one turn. */
export interface TurnMemory {
  messageId?: string;
  calls: Calls;
}

/** The events in one `session/update`; none for a kind that says nothing of the turn. */
export function translateUpdate(payload: unknown, memory: TurnMemory, describe?: DescribeTool): BridgeEvent[] {
  const { data } = update.safeParse(payload);
  switch (data?.sessionUpdate) {
    case undefined:
      return [];
    case 'plan':
      return [{ type: 'plan', entries: data.entries }];
    case 'plan_update':
      return [{ type: 'plan', entries: data.plan.entries }];
    case 'notice':
      return [notice(data.title, data.description)];
    case 'compaction_update':
      return [
        data.status === 'failed'
          ? notice('It could not compact its context', data.error)
          : notice('It compacted its context.'),
      ];
    case 'tool_call':
    case 'tool_call_update':
      return translateTool(data, memory.calls, describe);
    case 'agent_message_chunk':
    case 'agent_thought_chunk': {
      const of = data.sessionUpdate === 'agent_thought_chunk' ? 'thinking' : 'text';
      // Some agents give each thought a bold heading, even an empty one.
      const words = of === 'thinking' ? data.content.replace(/^\*{4}\n/, '') : data.content;
      const chunk: BridgeEvent = { type: 'chunk', of, text: words };
      const isNewMessage = data.messageId !== memory.messageId;
      memory.messageId = data.messageId;
      return isNewMessage ? [{ type: 'chunk_end' }, chunk] : [chunk];
    }
  }
}

/** ACP has no error for a provider's limit; this one kind, and the codes that a manifest lists, stand for it. */
export function readTurnEnd({ result, error }: PromptReply, limitCodes: (number | string)[] = []): TurnEnd {
  if (error) {
    const { errorKind, code } = fieldsOf(error.data);
    const limited = errorKind === 'rate_limit' || limitCodes.some((each) => each === error.code || each === code);
    const cause = limited ? { limit: { resetsAt: null } } : needsLogin(error) && { login: true };
    return { outcome: 'failed', error: causeOf(error), ...cause };
  }
  return outcomeOf(typeof result.stopReason === 'string' ? result.stopReason : 'end_turn');
}

function notice(title: string, detail?: string): BridgeEvent {
  return { type: 'notice', text: clip(detail ? `${title}: ${detail}` : title, LIMITS.toolTextLength) };
}

function outcomeOf(stopReason: string): TurnEnd {
  if (stopReason === 'end_turn') return { outcome: 'completed' };
  if (stopReason === 'cancelled') return { outcome: 'interrupted' };
  return { outcome: 'failed', error: STOPPED_SHORT.get(stopReason) ?? `The turn stopped short (${stopReason}).` };
}
