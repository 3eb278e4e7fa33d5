// Claude keeps the system prompt of a conversation's first request. Told not to, it may miss its prompt cache.
import { createHash } from 'node:crypto';
import type { BridgeContext, BridgeEvent } from '../bridge.js';
import { wordsOf } from '../shared/argv.js';
import { splitClaudeArgv } from './argv.js';

export const SNAPSHOT = 'system-prompt-snapshot';

/** What the TUI's arguments put in it. Its primer comes by a hook. */
export function instructionsIn(argv: string[]): string {
  return wordsOf(splitClaudeArgv(argv).filter(({ flag }) => /system-prompt(-file)?$|^--agent$/.test(flag ?? ''))).join(
    '\n',
  );
}

/** Says what a new conversation's system prompt has besides Claude's own. */
export function began(instructions: string): BridgeEvent {
  return { type: 'state', state: { firstInstructions: digestOf(instructions) } };
}

/** Whether the conversation began with other instructions. Of one that was brought in, that is only `assumed`. */
export function areStale({ resumeId, forkOf, state }: BridgeContext, instructions: string, assumed: boolean): boolean {
  const { firstInstructions } = state;
  if (resumeId === null && forkOf === null) return false;
  return firstInstructions === undefined ? assumed : firstInstructions !== digestOf(instructions);
}

function digestOf(instructions: string): string {
  return createHash('sha256').update(instructions).digest('hex');
}
