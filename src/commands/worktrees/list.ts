import { NexusCommand } from '../../cli/command.js';
import { worktreeTable } from '../../ui/worktrees.js';

export class Worktrees extends NexusCommand {
  static override summary = 'List the worktrees that Nexus made, or prune them.';
  static override description =
    'It shows what is in each. Those whose agent has been removed are listed too, with the reason that each stays.';
  static override hiddenAliases = ['worktrees:list'];
  static override examples = ['nexus worktrees'];

  async run(): Promise<void> {
    await this.parse(Worktrees);
    this.out.print(await this.nexus.worktrees(), worktreeTable);
  }
}
