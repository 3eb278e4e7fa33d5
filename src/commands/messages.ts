import { Flags } from '@oclif/core';
import { flagsFrom, NexusCommand, optionalArg } from '../cli/command.js';
import { MESSAGE_STATES } from '../protocol/choices.js';
import { messageTable } from '../ui/messages.js';

export class Messages extends NexusCommand {
  static override summary = 'List messages and what became of them.';
  static override description = 'Timed mail that is not due yet comes last, soonest first, with a --limit of its own.';
  static override hiddenAliases = ['message:list'];
  static override examples = ['nexus messages ada', 'nexus messages --state queued'];
  static override args = { agent: optionalArg('Only those to or from this agent.') };
  static override flags = {
    ...flagsFrom({
      state: {
        description: 'Only those in this state.',
        value: 'STATE',
        options: MESSAGE_STATES,
      },
    }),
    limit: Flags.integer({ description: 'How many of the newest to show.', helpValue: 'N', min: 1, default: 50 }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Messages);
    const messages = await this.nexus.messages({ agent: args.agent, state: flags.state, limit: flags.limit });
    this.out.print(messages, (_, paint) => messageTable(messages, paint, 'No messages.'));
  }
}
