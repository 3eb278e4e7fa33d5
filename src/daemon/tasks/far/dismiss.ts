// Lets an author on another machine go. Its record and its files come here first, and each step can be done again.
import { createWriteStream } from 'node:fs';
import { finished } from 'node:stream/promises';
import { addressOn } from '../../../protocol/address.js';
import { codeOf, messageOf, NexusError } from '../../../protocol/errors.js';
import { LIMITS } from '../../../protocol/limits.js';
import type { Row } from '../../../protocol/row.js';
import type { Seat, StoredTask } from '../../../protocol/stored-task.js';
import { HEADER } from '../../../store/format.js';
import { printable } from '../../../text/strings.js';
import { toFrame } from '../../../transport/framing.js';
import type { Daemon } from '../../daemon.js';
import { isAncestor, tipOf } from '../../landing/fork.js';
import { withPackFile } from '../../landing/packs.js';
import { deleteBranch } from '../../worktrees/delete.js';
import { isKill } from '../../worktrees/git.js';
import { SAVED_REFS } from '../../worktrees/save.js';
import { keepRecordFrom } from '../records.js';
import { AS_NEXUS, tryLineTo, type Line } from './line.js';
import { fetchWork } from './transfer.js';
import { keepOnBranch } from './work.js';

export async function dismissFar(daemon: Daemon, task: StoredTask, seat: Seat): Promise<void> {
  const { tasks, intake, budgets } = daemon;
  const line = tryLineTo(daemon, seat);
  if (!line) return;
  const { machine, id } = line;
  const tell = async (text: string): Promise<null> => {
    await intake.leaveNote(printable(`${task.id} has left files on ${machine.name}. ${text}`));
    return null;
  };
  const sight = await machine.call('changePosted', { id, act: 'stop' }, AS_NEXUS);
  tasks.lookouts.note(machine, sight);
  budgets.save();
  if (sight.condition !== 'absent' && !seat.isRecordKept) {
    await fetchRecord(daemon, task, line);
    tasks.board.update(task, { author: { ...(task.author ?? seat), isRecordKept: true } });
  }
  await machine.call('changePosted', { id, act: 'remove' }, AS_NEXUS);
  const brought = await bringBack(daemon, task, line).catch((error: unknown) => {
    if (codeOf(error) === 'unreachable' || isKill(error)) throw error;
    return tell(`They could not be brought here: ${messageOf(error)} "nexus worktrees" there lists them.`);
  });
  const { worktreeKept } = await machine.call('dropPosted', { id, brought }, AS_NEXUS);
  if (worktreeKept && brought) await tell(`The worktree ${worktreeKept}`);
}

/** What has not landed goes on the task's branch, committed or not, so that any machine can go on from there. */
async function bringBack(daemon: Daemon, task: StoredTask, { machine, id }: Line): Promise<string | null> {
  const git = await daemon.tasks.origins.gitOf(task);
  const commit = await machine.call('postedWork', { id, submit: false }, AS_NEXUS);
  if (!commit || !task.branch) return commit;
  await fetchWork(daemon, task, commit);
  const tip = await tipOf(git, task.into);
  const isNothing = commit === task.commit || commit === task.base || (tip && (await isAncestor(git, commit, tip)));
  if (isNothing && task.state === 'answered') await deleteBranch(git, task.branch, task.base ?? undefined);
  if (isNothing || (await keepOnBranch(git, task, commit))) return commit;
  const ref = `${SAVED_REFS}/${task.id}-${commit.slice(0, 7)}`;
  await git.run('update-ref', ref, commit);
  const author = addressOn(machine.name, task.id);
  await daemon.intake.leaveNote(`The last files of ${author} are in ${ref}, since ${task.branch} is in your hands.`);
  return commit;
}

/** One that is too long, or cannot be read, is kept as far as it goes. */
function fetchRecord({ home, log }: Daemon, task: StoredTask, { machine, id }: Line): Promise<void> {
  return withPackFile(home, async (file) => {
    const stream = createWriteStream(file, { mode: 0o600 });
    const written = finished(stream);
    let length = 0;
    const onItem = (row: Row): Promise<void> | void => {
      const frame = toFrame(row);
      if ((length += frame.length) > LIMITS.farWorkBytes) throw new NexusError('over_limit', 'It is too long.');
      stream.write(frame);
    };
    stream.write(toFrame(HEADER));
    const reading = machine.call('log', { agent: id, peek: true }, { ...AS_NEXUS, onItem }).catch((error: unknown) => {
      if (codeOf(error) === 'unreachable') throw error;
      log.warn(`The record of ${task.id} is not whole: ${messageOf(error)}`);
    });
    await Promise.all([written, reading.finally(() => stream.end())]);
    keepRecordFrom(home, task, task.id, file);
  });
}
