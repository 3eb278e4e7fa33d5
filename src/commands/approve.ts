import { AGENT, NexusCommand, optionalArg, requiredArg } from '../cli/command.js';
import { agentLine } from '../ui/agents.js';

export class Approve extends NexusCommand {
  static override summary = "Allow an agent's open request, this once.";
  static override examples = ['nexus approve ada', 'nexus approve ada a_x3k9qz'];
  static override args = {
    agent: requiredArg(AGENT),
    request: optionalArg('An id from "nexus show". Needed only when several are open.'),
  };

  async run(): Promise<void> {
    const { args } = await this.parse(Approve);
    this.out.print(await this.nexus.approve(args.agent, args.request), agentLine);
  }
}
