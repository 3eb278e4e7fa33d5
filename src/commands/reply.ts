import { readBody } from '../cli/body.js';
import { flagsFrom, NexusCommand, optionalArg } from '../cli/command.js';
import { BODY_FLAGS } from '../cli/flag-specs.js';
import { receipt } from '../text/receipt.js';

export class Reply extends NexusCommand {
  static override summary = 'Send a message to whoever last wrote to you.';
  static override examples = ['nexus reply -m "yes, go ahead"'];
  static override args = { text: optionalArg('The text to send, in place of -m.') };
  static override flags = flagsFrom(BODY_FLAGS);

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Reply);
    this.out.print(await this.nexus.reply(await readBody(flags, args.text), { timing: flags.timing }), receipt);
  }
}
