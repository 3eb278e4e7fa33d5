import { NexusCommand } from '../../../cli/command.js';
import { chosenLetters, DEAD_LETTER_ARGS, DEAD_LETTER_FLAGS } from '../../../cli/dead-letters.js';
import { count } from '../../../text/strings.js';

export class DlqPurge extends NexusCommand {
  static override summary = 'Take dead letters off the list, unsent.';
  static override examples = ['nexus admin dlq purge m_4k9qz0x3b7wd', 'nexus admin dlq purge --all'];
  static override strict = false;
  static override args = DEAD_LETTER_ARGS;
  static override flags = DEAD_LETTER_FLAGS;

  async run(): Promise<void> {
    const messages = await this.nexus.calls.call('purge', chosenLetters(await this.parse(DlqPurge)));
    this.out.print(messages, () => `Purged ${count(messages.length, 'dead letter')}.`);
  }
}
