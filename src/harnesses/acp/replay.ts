import * as z from 'zod';
import type { JsonObject } from '../../protocol/agent.js';
import type { BridgeEvent, PastTurn } from '../bridge.js';
import { text } from '../shared/lenient.js';
import { pastItems } from '../shared/past.js';
import type { DescribeTool } from './tool-calls.js';
import { withoutPrimer } from './primer.js';
import { translateUpdate, type TurnMemory } from './translate.js';

const userChunk = z.object({
  sessionUpdate: z.literal('user_message_chunk'),
  content: z.object({ text }),
  messageId: text,
});

interface Replayed extends TurnMemory {
  prompt: string;
  promptId?: string;
  events: BridgeEvent[];
}

/** The turns in the updates that `session/load` replays. ACP gives them no times, so all get `at`. */
export function replayedTurns(updates: JsonObject[], at: string, describe?: DescribeTool): PastTurn[] {
  const turns: Replayed[] = [];
  for (const update of updates.map(endingLast)) {
    const { data: said } = userChunk.safeParse(update);
    // As a message of its own, the primer would begin a turn.
    if (said?.content.text && withoutPrimer(said.content.text) === '') continue;
    let turn = turns.at(-1);
    if (!turn || (said && (turn.events.length > 0 || said.messageId !== turn.promptId)))
      turns.push((turn = { prompt: '', promptId: said?.messageId, events: [], calls: new Map() }));
    if (said) turn.prompt += said.content.text ?? '';
    else turn.events.push(...translateUpdate(update, turn, describe));
  }
  return turns
    .map(({ prompt, events }) => ({
      at,
      items: pastItems([{ type: 'input', text: withoutPrimer(prompt) }, ...events]),
    }))
    .filter(({ items }) => items.length > 0);
}

/** Some agents replay a call as ended, and bring its output only in the next update. */
function endingLast(update: JsonObject, index: number, updates: JsonObject[]): JsonObject {
  const next = updates[index + 1];
  const goesOn = next?.sessionUpdate === 'tool_call_update' && next.toolCallId === update.toolCallId && next.status;
  return goesOn ? { ...update, status: 'in_progress' } : update;
}
