import { AGENT, NexusCommand, requiredArg } from '../cli/command.js';
import { agentSheet } from '../ui/agents.js';

export class Show extends NexusCommand {
  static override summary = "Show an agent's state and open requests.";
  static override examples = ['nexus show ada'];
  static override args = { agent: requiredArg(AGENT) };

  async run(): Promise<void> {
    const { args } = await this.parse(Show);
    this.out.print(await this.nexus.show(args.agent), agentSheet);
  }
}
