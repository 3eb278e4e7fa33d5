import { AGENT, NexusCommand, requiredArg } from '../cli/command.js';
import { agentLine } from '../ui/agents.js';

export class Interrupt extends NexusCommand {
  static override summary = "End an agent's running turn.";
  static override examples = ['nexus interrupt ada'];
  static override args = { agent: requiredArg(AGENT) };

  async run(): Promise<void> {
    const { args } = await this.parse(Interrupt);
    this.out.print(await this.nexus.interrupt(args.agent), agentLine);
  }
}
