import { Flags } from '@oclif/core';
import { NexusCommand } from '../cli/command.js';
import { actOnEach, PROJECT_FLAG, SEVERAL_ARGS } from '../cli/several.js';
import { FORCE, removalLines } from '../ui/removal.js';

export class Rm extends NexusCommand {
  static override summary = 'Stop an agent, and delete its identity and record.';
  static override description =
    "Its waiting mail becomes dead letters. A worktree that is in use, or has work that exists nowhere else, stays, and so does the harness's own copy of the conversation.";
  static override examples = ['nexus rm ada bea', 'nexus rm ada --force', 'nexus rm --project shop'];
  static override strict = false;
  static override args = SEVERAL_ARGS;
  static override flags = { ...PROJECT_FLAG, force: Flags.boolean({ description: FORCE }) };

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Rm);
    await actOnEach(
      this,
      { argv, flags },
      {
        act: (agent, onProgress) => this.nexus.remove(agent, { force: flags.force, onProgress }),
        failure: 'was not removed',
        describe: removalLines,
      },
    );
  }
}
