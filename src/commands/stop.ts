import { AGENT, NexusCommand, requiredArg } from '../cli/command.js';
import { agentLine } from '../ui/agents.js';

export class Stop extends NexusCommand {
  static override summary = "End an agent's processes, and keep its conversation.";
  static override description = 'Mail that is queued already waits. A new message, attach or resume revives the agent.';
  static override examples = ['nexus stop ada'];
  static override args = { agent: requiredArg(AGENT) };

  async run(): Promise<void> {
    const { args } = await this.parse(Stop);
    this.out.print(await this.nexus.stop(args.agent), agentLine);
  }
}
