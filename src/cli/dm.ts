import { NexusError } from '../protocol/errors.js';
import type { Message } from '../protocol/message.js';
import { hasCaveat, receipt, slashHint } from '../text/receipt.js';
import { printable } from '../text/strings.js';
import { readBody } from './body.js';
import type { CommandContext } from './context.js';
import type { Due } from './due.js';
import { durationFlag } from './duration.js';
import type { DM_FLAGS, FlagValues } from './flag-specs.js';
import type { Output } from './output.js';

export async function dm(
  context: CommandContext,
  flags: FlagValues<typeof DM_FLAGS>,
  agent: string,
  text?: string,
  due?: Due,
): Promise<void> {
  const { nexus, out } = context;
  const { timing, key, wait, strict } = flags;
  const timeoutMs = durationFlag('timeout', flags.timeout);
  if (timeoutMs !== undefined && !wait) throw new NexusError('bad_usage', '--timeout limits a wait. Add --wait.');
  if (strict && !wait) throw new NexusError('bad_usage', '--strict judges the turn that a wait ends with. Add --wait.');
  if (due && text !== undefined && flags.message !== undefined)
    throw new NexusError('bad_usage', `Unexpected argument: ${JSON.stringify(text)}. A time with spaces needs quotes.`);
  const body = await readBody(flags, text);
  const at = due?.();
  const tell = (note: string | false | null | undefined): void => void (note && !out.json && out.note(note));
  if (!wait) {
    const sent = await nexus.send(agent, body, { timing, key, at });
    tell(slashHint(sent));
    return out.print(sent, receipt);
  }

  const onAccepted = (accepted: Message): void => {
    tell(slashHint(accepted));
    tell(accepted.heldBecause && receipt(accepted));
  };
  const asked = nexus.ask(agent, body, { timing, key, at, timeoutMs, onAccepted });
  const whenSlow = `No answer yet. "nexus log ${agent} --follow" shows what ${agent} is doing.`;
  printAnswer(out, await (at ? asked : out.noteIfSlow(whenSlow, asked)), { strict });
}

export function printAnswer(out: Output, message: Message, { strict }: { strict?: boolean }): void {
  const { answer, outcome } = message;
  if (answer === undefined || (strict && outcome !== 'completed')) process.exitCode = 1;
  // Half an answer looks like a whole one, so even a script's log gets this.
  if (outcome === 'interrupted' || (!out.json && (answer === undefined || hasCaveat(message))))
    out.note(receipt(message));
  out.print(message, () => printable(answer ?? ''));
}
