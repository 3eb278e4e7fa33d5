import type { TaskFilter } from '../client/options.js';
import { NexusError } from '../protocol/errors.js';
import { hasEnded, type Diff, type Task } from '../protocol/task.js';
import { visible } from '../text/strings.js';
import { someOf } from '../text/words.js';
import { taskResult, taskTable } from '../ui/tasks.js';
import type { CommandContext } from './context.js';

export async function listTasks({ nexus, out }: CommandContext, filter: TaskFilter): Promise<void> {
  if (out.json) return out.print(await nexus.tasks(filter), String);
  const [board] = filter.all || filter.state ? [] : await nexus.calls.collect('board', {});
  const tasks = board?.tasks.filter(({ state }) => !hasEnded(state)) ?? (await nexus.tasks(filter));
  const whenEmpty = filter.state
    ? `No task is in the state ${filter.state}.`
    : 'No task is open. Add one with "nexus task add".';
  out.print({ tasks, moreQueued: board?.moreQueued ?? 0 }, (all, paint) => taskTable(all, paint, whenEmpty));
}

export async function showDiff({ nexus, out }: CommandContext, name: string, stat: boolean): Promise<void> {
  const diff = await nexus.diff(name, { stat: stat || !out.json });
  if (out.json) return out.print(diff, String);
  const { machine, to, files, flagged, hasLaterWork } = diff;
  if (files.length === 0) out.note(`${name} has changed nothing.`);
  else if (!machine) await pageDiff(diff, stat);
  else out.print(stat ? diff : await nexus.diff(name), (far) => (stat ? fileTable(far) : visible(far.patch)));
  if (flagged.length > 0) out.note(`It touches files that decide what the check proves: ${someOf(flagged, 20)}.`);
  if (hasLaterWork)
    out.note(`This is the submission, ${to.slice(0, 7)}. Its worktree has changed since, and that would not land.`);
}

async function pageDiff({ repository, from, to }: Diff, stat: boolean): Promise<void> {
  const { execa } = await import('execa');
  const args = ['diff', ...(stat ? ['--stat'] : []), '--no-relative', from, to, '--'];
  // Ctrl-C is for the pager, which would be left holding the terminal.
  process.on('SIGINT', () => {});
  const shown = await execa('git', args, { cwd: repository, stdio: 'inherit', reject: false });
  // Git ends by SIGPIPE when its reader has left early.
  if (shown.failed && !shown.isTerminated && shown.exitCode !== 141)
    throw new NexusError('not_possible', `git could not show the diff. ${shown.originalMessage ?? ''}`.trim());
}

function fileTable({ files }: Diff): string {
  return files
    .map(({ path, added, removed }) => `${visible(path)} | ${added === null ? 'binary' : `+${added} -${removed}`}`)
    .join('\n');
}

export async function land({ nexus, out }: CommandContext, names: string[], commit?: string): Promise<void> {
  const checked = new Set<string>();
  const onProgress = ({ id, check }: Task): void => {
    if (check?.state !== 'running' || checked.has(id) || out.json) return;
    checked.add(id);
    out.note(`${id}: running ${check.command}`);
  };
  const tasks = await nexus.land(names, { commit, onProgress });
  out.print(tasks, (all, paint) => all.map((task) => taskResult(task, paint)).join('\n'));
  if (tasks.some(({ state }) => state !== 'landed' && state !== 'published')) process.exitCode = 1;
}
