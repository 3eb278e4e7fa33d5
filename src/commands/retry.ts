import { AGENT, NexusCommand, requiredArg } from '../cli/command.js';
import { retriedLines } from '../ui/agents.js';

export class Retry extends NexusCommand {
  static override summary = 'Resume an agent, and send its failed messages again.';
  static override description =
    'These are its dead letters. They go in their order, before the messages that are queued for it. For a task, use "nexus task retry".';
  static override examples = ['nexus retry ada'];
  static override args = { agent: requiredArg(AGENT) };

  async run(): Promise<void> {
    const { args } = await this.parse(Retry);
    this.out.print(await this.nexus.retry(args.agent, { onProgress: (text) => this.out.note(text) }), retriedLines);
  }
}
