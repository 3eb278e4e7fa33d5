import { Args, Flags } from '@oclif/core';
import { NexusCommand } from '../../cli/command.js';
import { fateOfWorktree } from '../../text/worktrees.js';
import { FORCE } from '../../ui/removal.js';

export class WorktreesPrune extends NexusCommand {
  static override summary = 'Remove the worktrees that have no agent.';
  static override description =
    'A worktree stays if it has work that exists nowhere else. The command says why each one stays, and exits 1 if you named that one. With no name, the scratch worktrees in which tasks are checked go too.';
  static override examples = ['nexus worktrees prune', 'nexus worktrees prune shop-ada --force'];
  static override strict = false;
  static override args = {
    worktree: Args.string({ description: 'Only these, each by its name, path or branch.', ignoreStdin: true }),
  };
  static override flags = { force: Flags.boolean({ description: FORCE }) };

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(WorktreesPrune);
    const names = argv as string[];
    const pruned = await this.nexus.pruneWorktrees({
      names,
      force: flags.force,
      onProgress: (text) => this.out.note(text),
    });
    this.out.print(
      pruned,
      () => pruned.map((each) => fateOfWorktree(each.path, each)).join('\n') || 'No worktree is without an agent.',
    );
    if (names.length > 0 && pruned.some(({ worktreeKept }) => worktreeKept)) process.exitCode = 1;
  }
}
