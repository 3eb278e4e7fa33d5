import { Flags } from '@oclif/core';
import { AGENT, NexusCommand, requiredArg } from '../cli/command.js';
import { checkBranchIsJoined, fork } from '../cli/fork.js';
import { splitReplacement } from '../cli/harness-argv.js';
import { overridingFlags } from '../cli/launch-flags.js';
import { shieldWorktree } from '../cli/protect-argv.js';

const { on, base, ...inheritable } = overridingFlags();

export class Fork extends NexusCommand {
  static override summary = "Branch an agent's conversation into a new agent.";
  static override description =
    "It waits for the end of the agent's turn. The fork has that agent's harness, arguments, variables and settings, unless you give others. With --worktree it also has its commit and a copy of its uncommitted work.";
  static override examples = [
    'nexus fork ada --name bea',
    'nexus fork ada --name bea --worktree --initial-prompt "Try it with a queue instead"',
    'nexus fork ada --name cy --split --detach -- --model opus',
  ];
  static override usage = 'fork AGENT --name NAME [FLAGS] [-- ARGUMENTS OF THE HARNESS]';
  static override args = { agent: requiredArg(AGENT) };
  static override flags = {
    ...inheritable,
    name: Flags.string({ description: 'The name of the fork.', helpValue: 'NAME', required: true }),
    detach: Flags.boolean({ description: 'Do not attach.' }),
  };

  async run(): Promise<void> {
    const { own, argv } = splitReplacement(this.argv);
    checkBranchIsJoined(own);
    const { args, flags } = await this.parse(Fork, shieldWorktree(own));
    await fork(this, args.agent, flags, argv);
  }
}
