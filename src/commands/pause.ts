import { AGENT, NexusCommand, requiredArg } from '../cli/command.js';
import { agentLine } from '../ui/agents.js';

export class Pause extends NexusCommand {
  static override summary = "Hold an agent's messages until you resume it.";
  static override description = 'A running turn finishes. Your own messages are held too.';
  static override examples = ['nexus pause ada'];
  static override args = { agent: requiredArg(AGENT) };

  async run(): Promise<void> {
    const { args } = await this.parse(Pause);
    this.out.print(await this.nexus.pause(args.agent), agentLine);
  }
}
