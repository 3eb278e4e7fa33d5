import { AGENT, NexusCommand, requiredArg } from '../cli/command.js';
import { labelOf } from '../protocol/names.js';
import { printable } from '../text/strings.js';
import { leftRunning, savedChanges } from '../text/words.js';

export class Rm extends NexusCommand {
  static override summary = 'Stop an agent, and delete its identity and record.';
  static override description =
    "Its waiting mail becomes dead letters. A worktree with uncommitted or unmerged work stays, and so does the harness's own copy of the conversation.";
  static override examples = ['nexus rm ada'];
  static override args = { agent: requiredArg(AGENT) };

  async run(): Promise<void> {
    const { args } = await this.parse(Rm);
    this.out.print(await this.nexus.remove(args.agent), (agent) => {
      const kept = agent.worktreeKept && ` Its worktree ${agent.worktree?.path} stays: ${agent.worktreeKept}.`;
      const saved = agent.savedAs && ` ${savedChanges(agent.savedAs)}`;
      const left = agent.leftRunning.length > 0 ? ` ${leftRunning(agent.leftRunning)}` : '';
      return printable(`${labelOf(agent)} is removed.${kept ?? ''}${saved ?? ''}${left}`);
    });
  }
}
