import type { NexusEvent } from '../protocol/events.js';
import { newsOf, standingOf } from '../protocol/standing.js';
import type { Paint } from '../text/paint.js';
import { receipt } from '../text/receipt.js';
import { oneLine } from '../text/strings.js';
import { agentLine } from './agents.js';
import { machineLine } from './machines.js';
import { taskLine } from './tasks.js';
import { deviceLine } from './web.js';

export function eventLines(event: NexusEvent, paint: Paint): string {
  switch (event.type) {
    case 'roster':
      return (
        (event.missed ? `${paint('yellow', 'Events may have been missed. The agents are now:')}\n` : '') +
        (event.agents.map((agent) => agentLine(agent, paint)).join('\n') || 'No agents yet.')
      );
    case 'agent':
      return (
        agentLine(event.agent, paint) + (standingOf(event.agent) === 'done' ? `, and done: ${newsOf(event.agent)}` : '')
      );
    case 'agent_removed':
      return `${event.sessionId} is removed`;
    case 'worktree_removed':
      return oneLine(`The worktree ${event.path} is removed${event.savedAs ? `, and saved as ${event.savedAs}` : ''}`);
    case 'message':
      return `${event.message.from}: ${oneLine(receipt(event.message))}`;
    case 'mail_read':
      return `Marked as read: ${oneLine(event.ids.join(', '))}`;
    case 'device_paired':
    case 'device_revoked':
      return deviceLine(event.device, event.type === 'device_paired' ? 'paired' : 'revoked');
    case 'task':
      return taskLine(event.task, paint);
    case 'machine':
      return machineLine(event.machine, paint);
    case 'machine_removed':
      return `The machine ${event.name} is removed`;
    case 'action':
      return `${event.agent}: ${oneLine(event.text)}`;
    case 'alert':
      return paint('yellow', oneLine(event.text));
  }
}
