import { AGENT, flagsFrom, NexusCommand, optionalArg, requiredArg } from '../cli/command.js';
import { dm } from '../cli/dm.js';
import { dueFlags } from '../cli/due.js';
import { DM_FLAGS, DUE_FLAGS } from '../cli/flag-specs.js';

export class Dm extends NexusCommand {
  static override summary = 'Send a message to an agent.';
  static override description =
    'An offline agent is revived for it. The command exits 0 once the message is on disk, and says why if it is held. With --wait it exits 1 if the message fails, and 4 at the timeout. A turn that was cut short is noted on stderr.';
  static override examples = [
    'nexus dm ada -m "run the tests" --wait',
    'git diff | nexus dm ada -m "review this" --stdin --timing yield_turn',
    'nexus dm ada -m "sum up the night" --at 8am',
  ];
  static override aliases = ['send'];
  static override args = { agent: requiredArg(AGENT), text: optionalArg('The text to send, in place of -m.') };
  static override flags = flagsFrom({ ...DM_FLAGS, ...DUE_FLAGS });

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Dm);
    await dm(this, flags, args.agent, args.text, await dueFlags(flags));
  }
}
