import type { JsonObject } from '../../protocol/agent.js';
import type { BridgeEvent, PastTurn } from '../bridge.js';
import { text } from '../shared/lenient.js';
import { pastItems } from '../shared/past.js';
import { textOf } from './content.js';
import { withoutPrimer } from './primer.js';
import type { DescribeTool } from './tool-calls.js';
import { translateUpdate, type TurnMemory } from './translate.js';

/** Some agents replay the place of a tool's result as words of the user. */
const TOOL_RESULT = /^\[Function Response: [\w.-]+\]$/;

interface Replayed extends TurnMemory {
  prompt: string;
  promptId?: string;
  events: BridgeEvent[];
}

/** The turns in the updates that `session/load` replays. ACP gives them no times, so all get `at`. */
export function replayedTurns(updates: JsonObject[], at: string, describe?: DescribeTool): PastTurn[] {
  const turns: Replayed[] = [];
  for (const update of updates.map(endingLast)) {
    const said = update.sessionUpdate === 'user_message_chunk' ? (textOf(update.content) ?? '') : undefined;
    // As a message of its own, the primer would begin a turn.
    if (said && (withoutPrimer(said) === '' || TOOL_RESULT.test(said))) continue;
    const promptId = said === undefined ? undefined : text.parse(update.messageId);
    let turn = turns.at(-1);
    if (!turn || (said !== undefined && (turn.events.length > 0 || promptId !== turn.promptId)))
      turns.push((turn = { prompt: '', promptId, events: [], calls: new Map() }));
    if (said === undefined) turn.events.push(...translateUpdate(update, turn, describe));
    else turn.prompt += said;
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
