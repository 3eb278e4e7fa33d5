import { CHANGE_FLAGS, changeAgent } from '../cli/change.js';
import { AGENT, NexusCommand, requiredArg } from '../cli/command.js';
import { splitReplacement } from '../cli/harness-argv.js';

export class SetCommand extends NexusCommand {
  static override summary = "Change an agent's settings, and keep its conversation.";
  static override description =
    "It waits for the end of the agent's turn, and restarts the agent if the change needs that. If the agent does not start with the new settings, it gets the old ones back. Arguments after -- replace the harness's old ones.";
  static override examples = [
    'nexus set ada -- --model opus',
    'nexus set ada --role reviewer --cwd ../api',
    'nexus set ada --headless --permissions allow',
  ];
  static override usage = 'set AGENT [FLAGS] [-- ARGUMENTS OF THE HARNESS]';
  static override args = { agent: requiredArg(AGENT) };
  static override flags = CHANGE_FLAGS;

  async run(): Promise<void> {
    const { own, argv } = splitReplacement(this.argv);
    const { args, flags } = await this.parse(SetCommand, own);
    await changeAgent(this, args, flags, argv);
  }
}
