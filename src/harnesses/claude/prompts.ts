// Whose word a prompt or a row of Claude's is.
import { messageIdsIn } from '../../protocol/envelope.js';
import type { BridgeEvent } from '../bridge.js';
import type { RowOf } from './payloads.js';

/** What a background task prints may quote an envelope, and is nobody's input. */
export function isReport(prompt: string): boolean {
  return prompt.startsWith('<task-notification>');
}

/** The background tasks that a report is about. */
export function tasksIn(report: string): string[] {
  return [...report.matchAll(/<task-id>([^<]+)</g)].map(([, id = '']) => id);
}

/** Only the prompt's row in the transcript tells a scheduled prompt from a typed one. */
export function promptEvents(prompt: string, row?: RowOf<'user'>): BridgeEvent[] {
  if (isReport(prompt)) return [{ type: 'notice', text: 'A background task reported back.' }];
  const ids = prompt.startsWith('<nexus ') ? messageIdsIn(prompt) : [];
  if (ids.length > 0) return [{ type: 'confirmed', ids }];
  if (row?.origin?.kind === 'auto-continuation')
    return [{ type: 'continued' }, { type: 'notice', text: 'Claude Code goes on with the work that the limit cut.' }];
  return [{ type: 'input', text: prompt.trimEnd(), ...(row?.promptSource === 'system' && { own: true }) }];
}

/** A teammate's message starts a turn with no hook, under the id of the prompt before. */
export function teammateIn(text: string): BridgeEvent[] {
  const mate = /^.*\n<teammate-message teammate_id="([^"]*)"/.exec(text)?.[1];
  return mate === undefined ? [] : [{ type: 'notice', text: `Its teammate ${mate} wrote to it.` }];
}

export function commandIn(text: string): BridgeEvent[] {
  const name = text.startsWith('<command-') && /<command-name>\/?([^<]+)</.exec(text)?.[1];
  return name ? [{ type: 'command', name }] : [];
}
