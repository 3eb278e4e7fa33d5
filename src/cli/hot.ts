// The work of the commands that are called all day. oclif and the launcher's short path both run this.
import { receipt } from '../prose/receipt.js';
import { NexusError } from '../protocol/errors.js';
import type { Message } from '../protocol/message.js';
import { printable } from '../system/text.js';
import { agentTable } from '../ui/agents.js';
import { readBody } from './body.js';
import { durationFlag } from './duration.js';
import type { DM_FLAGS, FlagValues, GROUP_FLAGS } from './flag-specs.js';
import type { Session } from './session.js';

export async function members(
  { nexus, out }: Session,
  { project, role }: FlagValues<typeof GROUP_FLAGS>,
): Promise<void> {
  const none = (project ?? role) === undefined ? undefined : 'No agent matches. "nexus members" lists them all.';
  out.print(await nexus.members({ project, role }), (agents, paint) => agentTable(agents, paint, none));
}

export async function dm(
  session: Session,
  flags: FlagValues<typeof DM_FLAGS>,
  agent: string,
  text?: string,
): Promise<void> {
  const { nexus, out } = session;
  const { timing, key, wait } = flags;
  const timeoutMs = durationFlag('timeout', flags.timeout);
  if (timeoutMs !== undefined && !wait) throw new NexusError('bad_usage', '--timeout limits a wait. Add --wait.');
  const body = await readBody(flags, text);
  if (!wait) return out.print(await nexus.send(agent, body, { timing, key }), receipt);

  const onAccepted = (accepted: Message): void =>
    void (accepted.heldBecause && !out.json && out.note(receipt(accepted)));
  const message = await nexus.ask(agent, body, { timing, key, timeoutMs, onAccepted });
  if (message.answer === undefined) process.exitCode = 1;
  if (!out.json && (message.answer === undefined || message.contextLost)) out.note(receipt(message));
  out.print(message, ({ answer = '' }) => printable(answer));
}
