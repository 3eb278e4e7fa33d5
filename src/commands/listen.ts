import { Flags } from '@oclif/core';
import { NexusCommand } from '../cli/command.js';
import { messageText } from '../ui/messages.js';

export class Listen extends NexusCommand {
  static override summary = "Take a registered program's messages.";
  static override description =
    'It needs the NEXUS_TOKEN from "nexus register". A message is done once it has been printed.';
  static override examples = ['nexus listen --json', 'nexus listen --once'];
  static override flags = {
    once: Flags.boolean({ description: 'Exit after the first batch: all that is waiting, or else the next message.' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Listen);
    await this.nexus.listen(
      async (batch) => {
        for (const message of batch) this.out.print(message, messageText);
        await this.out.flushed();
      },
      { once: flags.once },
    );
  }
}
