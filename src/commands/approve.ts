import { AGENT, flagsFrom, NexusCommand, optionalArg, REQUEST, requiredArg } from '../cli/command.js';
import { answeredLines } from '../ui/answered.js';

export class Approve extends NexusCommand {
  static override summary = "Allow an agent's open request, or its plan.";
  static override examples = ['nexus approve ada', 'nexus approve ada a_x3k9qz --always'];
  static override args = { agent: requiredArg(AGENT), request: optionalArg(REQUEST) };
  static override flags = flagsFrom({
    always: { description: "Allow the like for the rest of this conversation, by the harness's own grant." },
  });

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Approve);
    this.out.print(await this.nexus.approve(args.agent, args.request, flags), answeredLines);
  }
}
