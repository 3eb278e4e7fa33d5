import { NexusError } from '../protocol/errors.js';
import type { Message } from '../protocol/message.js';
import { hasCaveat, receipt } from '../text/receipt.js';
import { printable } from '../text/strings.js';
import { readBody } from './body.js';
import type { CommandContext } from './context.js';
import { durationFlag } from './duration.js';
import type { DM_FLAGS, FlagValues } from './flag-specs.js';

export async function dm(
  context: CommandContext,
  flags: FlagValues<typeof DM_FLAGS>,
  agent: string,
  text?: string,
): Promise<void> {
  const { nexus, out } = context;
  const { timing, key, wait } = flags;
  const timeoutMs = durationFlag('timeout', flags.timeout);
  if (timeoutMs !== undefined && !wait) throw new NexusError('bad_usage', '--timeout limits a wait. Add --wait.');
  const body = await readBody(flags, text);
  if (!wait) return out.print(await nexus.send(agent, body, { timing, key }), receipt);

  const onAccepted = (accepted: Message): void =>
    void (accepted.heldBecause && !out.json && out.note(receipt(accepted)));
  const message = await out.noteIfSlow(
    `No answer yet. "nexus log ${agent} --follow" shows what ${agent} is doing.`,
    nexus.ask(agent, body, { timing, key, timeoutMs, onAccepted }),
  );
  if (message.answer === undefined) process.exitCode = 1;
  if (!out.json && (message.answer === undefined || hasCaveat(message))) out.note(receipt(message));
  out.print(message, ({ answer = '' }) => printable(answer));
}
