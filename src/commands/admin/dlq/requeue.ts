import { NexusCommand } from '../../../cli/command.js';
import { chosenLetters, DEAD_LETTER_ARGS, DEAD_LETTER_FLAGS } from '../../../cli/dead-letters.js';
import { receipt } from '../../../text/receipt.js';
import { count } from '../../../text/strings.js';

export class DlqRequeue extends NexusCommand {
  static override summary = 'Send dead letters again, under the same ids.';
  static override description =
    'They go to the end of the queue. One that the agent may have seen is marked as a repeat. --all skips those whose agent was removed.';
  static override examples = ['nexus admin dlq requeue m_4k9qz0x3b7wd', 'nexus admin dlq requeue --all'];
  static override strict = false;
  static override args = DEAD_LETTER_ARGS;
  static override flags = DEAD_LETTER_FLAGS;

  async run(): Promise<void> {
    const chosen = chosenLetters(await this.parse(DlqRequeue));
    const listed = chosen.ids === 'all' ? await this.nexus.calls.collect('deadLetters', {}) : [];
    const messages = await this.nexus.calls.call('requeue', chosen);
    this.out.print(messages, () => messages.map(receipt).join('\n') || 'Nothing was sent again.');
    const skipped = listed.filter(({ id }) => !messages.some((message) => message.id === id)).length;
    if (skipped > 0) this.out.note(`Skipped ${count(skipped, 'dead letter')} for removed agents. Purge those.`);
  }
}
