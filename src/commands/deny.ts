import { AGENT, NexusCommand, optionalArg, requiredArg } from '../cli/command.js';
import { agentLine } from '../ui/agents.js';

export class Deny extends NexusCommand {
  static override summary = "Refuse an agent's open request.";
  static override examples = ['nexus deny ada', 'nexus deny ada a_x3k9qz'];
  static override args = {
    agent: requiredArg(AGENT),
    request: optionalArg('An id from "nexus show". Needed only when several are open.'),
  };

  async run(): Promise<void> {
    const { args } = await this.parse(Deny);
    this.out.print(await this.nexus.deny(args.agent, args.request), agentLine);
  }
}
