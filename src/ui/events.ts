import type { Paint } from '../prose/paint.js';
import { receipt } from '../prose/receipt.js';
import type { NexusEvent } from '../protocol/events.js';
import { oneLine } from '../system/text.js';
import { agentLine } from './agents.js';

export function eventLines(event: NexusEvent, paint: Paint): string {
  switch (event.type) {
    case 'roster':
      return event.agents.map((agent) => agentLine(agent, paint)).join('\n') || 'No agents yet.';
    case 'agent':
      return agentLine(event.agent, paint);
    case 'agent_removed':
      return `${event.sessionId} is removed`;
    case 'message':
      return `${event.message.from}: ${oneLine(receipt(event.message))}`;
    case 'alert':
      return paint('yellow', oneLine(event.text));
  }
}
