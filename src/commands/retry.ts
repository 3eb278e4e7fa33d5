import { AGENT, NexusCommand, requiredArg } from '../cli/command.js';
import { retriedLines } from '../ui/agents.js';

export class Retry extends NexusCommand {
  static override summary = 'Resume an agent, and send its dead letters again.';
  static override description = 'They go in their order, before the mail that is queued for it.';
  static override examples = ['nexus retry ada'];
  static override args = { agent: requiredArg(AGENT) };

  async run(): Promise<void> {
    const { args } = await this.parse(Retry);
    this.out.print(await this.nexus.retry(args.agent, { onProgress: (text) => this.out.note(text) }), retriedLines);
  }
}
