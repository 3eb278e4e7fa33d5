import { readBody } from '../cli/body.js';
import { flagsFrom, NexusCommand, optionalArg } from '../cli/command.js';
import { dueFlags } from '../cli/due.js';
import { BODY_FLAGS, DUE_FLAGS } from '../cli/flag-specs.js';
import { receipt } from '../text/receipt.js';

export class Reply extends NexusCommand {
  static override summary = 'Send a message to whoever last wrote to you.';
  static override examples = ['nexus reply -m "yes, go ahead"'];
  static override args = { text: optionalArg('The text to send, in place of -m.') };
  static override flags = flagsFrom({ ...BODY_FLAGS, ...DUE_FLAGS });

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Reply);
    const due = await dueFlags(flags);
    const body = await readBody(flags, args.text);
    this.out.print(await this.nexus.reply(body, { timing: flags.timing, at: due?.() }), receipt);
  }
}
