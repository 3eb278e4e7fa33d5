import { Flags } from '@oclif/core';
import { NexusCommand } from '../cli/command.js';
import { messageText } from '../ui/messages.js';

export class Inbox extends NexusCommand {
  static override summary = 'Read what agents have sent to you.';
  static override examples = ['nexus inbox', 'nexus inbox --follow'];
  static override flags = {
    follow: Flags.boolean({ char: 'f', description: 'Go on with new messages as they come.' }),
    limit: Flags.integer({ description: 'How many of the newest to show.', helpValue: 'N', min: 1, default: 50 }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Inbox);
    if (flags.follow) {
      for await (const message of this.nexus.inbox(flags)) this.out.print(message, messageText);
    } else {
      const messages = await this.nexus.calls.collect('inbox', { limit: flags.limit });
      this.out.print(
        messages,
        (_, paint) =>
          messages.map((message) => messageText(message, paint)).join('\n\n') || 'No agent has written to you.',
      );
    }
  }
}
