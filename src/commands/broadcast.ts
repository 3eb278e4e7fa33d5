import { readBody } from '../cli/body.js';
import { flagsFrom, NexusCommand, optionalArg } from '../cli/command.js';
import { BODY_FLAGS, GROUP_FLAGS } from '../cli/flag-specs.js';
import { receipt } from '../text/receipt.js';

export class Broadcast extends NexusCommand {
  static override summary = 'Send a message to every agent but the sender.';
  static override description = 'Offline agents are revived. Agents that do not accept the sender are left out.';
  static override examples = ['nexus broadcast --project shop -m "main is green again"'];
  static override args = { text: optionalArg('The text to send, in place of -m.') };
  static override flags = flagsFrom({ ...BODY_FLAGS, ...GROUP_FLAGS });

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Broadcast);
    const { project, role, timing } = flags;
    const sent = await this.nexus.broadcast(await readBody(flags, args.text), { project, role, timing });
    this.out.print(sent, () => sent.map(receipt).join('\n') || 'No agent matches, so nothing was sent.');
  }
}
