// An author on another machine: bringing it in, writing to it, and how it stands.
import { addressOn } from '../../../protocol/address.js';
import { NexusError } from '../../../protocol/errors.js';
import type { PostingSight } from '../../../protocol/posting.js';
import type { Seat, StoredTask } from '../../../protocol/stored-task.js';
import type { Daemon } from '../../daemon.js';
import { tipOf } from '../../landing/fork.js';
import { theirLabel } from '../../machines/terms.js';
import { clearSharedLocks } from '../../worktrees/locks.js';
import { NOBODY, type Sight } from '../condition.js';
import { Lacking } from '../lacks.js';
import type { Role } from '../rules.js';
import { branchFor, launchOf, setUpOf, subdirectoryOf, type Act } from '../seats.js';
import { letterOf } from '../sending.js';
import { AS_NEXUS, lineTo, tryLineTo } from './line.js';
import { hasOldTerms, TERMS_REFUSED, termsOf } from './terms.js';
import { storeOf, supply } from './transfer.js';

export function sightFar(daemon: Daemon, seat: Seat): Sight {
  const { lookouts, board } = daemon.tasks;
  const machine = lookouts.machineOf(seat);
  if (!machine) return NOBODY;
  const contact = lookouts.contactWith(machine);
  if (contact !== 'heard') return { ...NOBODY, condition: contact };
  const [sight, task] = [lookouts.sightOf(seat), board.ofAgent(seat.id)];
  if (!sight || !task) return NOBODY;
  const { condition, name, turn, unread, forgotten, lastTurn, endedWhy, refusal } = sight;
  const isAtRest = condition === 'ended' || condition === 'cut' || condition === 'interrupted';
  return {
    // Mail that has yet to cross will start a turn.
    condition: isAtRest && daemon.journal.openFor(seat.id).some(({ letter }) => !letter.quiet) ? 'busy' : condition,
    name: name && addressOn(machine.name, name),
    turn,
    unread,
    forgotten,
    lastTurn,
    endedWhy,
    refusal,
    hasNews: hasNews(daemon, task, seat, sight),
  };
}

export async function launchFar(daemon: Daemon, task: StoredTask, _: Role, seat: Seat): Promise<void> {
  const { origins, lacks, lookouts } = daemon.tasks;
  const { machine, id } = lineTo(daemon, task);
  // The user's own tmux window is not there.
  const { placement, acceptFrom, ...choices } = launchOf(daemon, task, seat);
  const senders = acceptFrom?.map((sender) => sender.trim().toLowerCase());
  const launch = {
    ...choices,
    acceptFrom: senders?.map((each) => (each === 'all' ? each : theirLabel(machine, each))),
  };
  const lack = await lacks.ask(machine, seat.harness, launch);
  if (lack) throw new Lacking(lack);
  const git = await origins.gitOf(task);
  const { branch, tip, base } = await branchFor(daemon, task);
  await clearSharedLocks(git.cwd, branch);
  if (!(await tipOf(git, branch))) await git.run('branch', '--no-track', '--', branch, base);
  const start = (await tipOf(git, branch)) ?? tip;
  await supply(daemon, task, tip, start);
  if (task.state === 'cancelled') return;
  const { setup, teardown } = setUpOf(daemon, task);
  const { title, noCode, into, conflicted } = task;
  const posting = {
    id,
    owner: machine.knownAs ?? '',
    store: storeOf(daemon, task),
    task: { id: task.id, title, noCode, into },
    // An earlier author may have left its own there.
    branch: `${branch}-${id.slice(-4)}`,
    base: task.base,
    conflicted,
    terms: termsOf(daemon, task),
  };
  const request = {
    ...posting,
    start,
    within: subdirectoryOf(daemon, task),
    launch: { ...launch, worktree: { setup, teardown } },
  };
  const sight = await machine.call('post', request, AS_NEXUS);
  // The rules would ask again at once, and for ever.
  if (sight.id !== id || sight.condition === 'absent')
    throw new NexusError('launch_failed', `${machine.name} has launched no author.`);
  lookouts.note(machine, sight);
}

export async function sendFar(daemon: Daemon, task: StoredTask, role: Role, seat: Seat): Promise<void> {
  const { machine, id } = lineTo(daemon, task);
  if (!seat.letter) return;
  const { from, body } = await letterOf(daemon, task, role, seat.letter);
  const letter = { id: seat.letter.id, brief: seat.letter.brief };
  daemon.tasks.lookouts.note(
    machine,
    await machine.call('tellPosted', { id, letter, body }, { by: from, present: false }),
  );
}

export async function actFar(daemon: Daemon, _: StoredTask, seat: Seat, act: Act): Promise<void> {
  const line = tryLineTo(daemon, seat);
  if (!line?.machine.reachable) return;
  daemon.tasks.lookouts.note(line.machine, await line.machine.call('changePosted', { id: line.id, act }, AS_NEXUS));
}

/** New terms can wait until a check is over, which any step would cut short. */
function hasNews(daemon: Daemon, task: StoredTask, seat: Seat, sight: PostingSight): boolean {
  const { report, spokenAt, condition } = sight;
  if ((report && report.id !== seat.report) || (spokenAt && spokenAt !== seat.spokenAt)) return true;
  if (task.error?.code === TERMS_REFUSED) return false;
  return task.state !== 'checking' && condition !== 'absent' && hasOldTerms(daemon, task, sight);
}
