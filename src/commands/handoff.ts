import { CHANGE_FLAGS, changeAgent } from '../cli/change.js';
import { AGENT, NexusCommand, requiredArg } from '../cli/command.js';
import { splitReplacement } from '../cli/harness-argv.js';

export class Handoff extends NexusCommand {
  static override summary = "Move an agent's work to another harness.";
  static override description =
    'It keeps its name, directory, record and mail. The new harness is sent a brief of the record, which starts a turn. If that harness does not start, the old one comes back.';
  static override examples = ['nexus handoff ada codex', 'nexus handoff ada claude -- --model opus'];
  static override usage = 'handoff AGENT HARNESS [FLAGS] [-- ARGUMENTS OF THE HARNESS]';
  static override args = { agent: requiredArg(AGENT), harness: requiredArg('A harness from "nexus harness list".') };
  static override flags = CHANGE_FLAGS;

  async run(): Promise<void> {
    const { own, argv } = splitReplacement(this.argv);
    const { args, flags } = await this.parse(Handoff, own);
    await changeAgent(this, args, flags, argv);
  }
}
