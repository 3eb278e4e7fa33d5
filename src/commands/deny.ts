import { AGENT, flagsFrom, NexusCommand, optionalArg, REQUEST, requiredArg } from '../cli/command.js';
import { answeredLines } from '../ui/answered.js';

export class Deny extends NexusCommand {
  static override summary = "Refuse an agent's request or plan, or dismiss its question.";
  static override examples = ['nexus deny ada', 'nexus deny ada a_x3k9qz -m "use the staging database"'];
  static override args = { agent: requiredArg(AGENT), request: optionalArg(REQUEST) };
  static override flags = flagsFrom({ message: { description: 'Tell the model why.', value: 'TEXT', char: 'm' } });

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Deny);
    this.out.print(await this.nexus.deny(args.agent, args.request, { reason: flags.message }), answeredLines);
  }
}
