// Where the agent of a seat runs. The rules and their steps are the same for this machine and for any other.
import { isFar } from '../../protocol/address.js';
import type { Agent } from '../../protocol/agent.js';
import type { Seat, StoredTask } from '../../protocol/stored-task.js';
import type { Removal } from '../agents/removal.js';
import type { Daemon } from '../daemon.js';
import { localSight, NOBODY, type Sight } from './condition.js';
import { dismissFar } from './far/dismiss.js';
import { actFar, launchFar, sendFar, sightFar } from './far/seats.js';
import { workFar } from './far/work.js';
import type { Role } from './rules.js';
import { act, dismissLocal, launch, workplaceOf, type Act } from './seats.js';
import { send } from './sending.js';
import { workIn, type Work } from './work.js';

interface Station {
  sight(daemon: Daemon, seat: Seat): Sight;
  launch(daemon: Daemon, task: StoredTask, role: Role, seat: Seat): Promise<void>;
  /** Its letter, which is sent only once however often this is asked. */
  send(daemon: Daemon, task: StoredTask, role: Role, seat: Seat): Promise<void>;
  act(daemon: Daemon, task: StoredTask, seat: Seat, what: Act): Promise<void>;
  dismiss(daemon: Daemon, task: StoredTask, seat: Seat, keep?: Removal['keep']): Promise<void>;
  work(daemon: Daemon, task: StoredTask): Promise<Work | undefined>;
}

const HERE: Station = {
  sight: localSight,
  launch,
  send,
  async act(daemon, task, { id }, what) {
    const member = daemon.roster.get(id);
    if (member) await act(daemon, member, what, task);
  },
  dismiss: dismissLocal,
  async work(daemon, task) {
    const workplace = await workplaceOf(daemon, task);
    return workplace && workIn(workplace, task);
  },
};

const FAR: Station = {
  sight: sightFar,
  launch: launchFar,
  send: sendFar,
  act: actFar,
  dismiss: dismissFar,
  work: workFar,
};

export function stationOf(seat: Seat | null): Station {
  return seat && isFar(seat.id) ? FAR : HERE;
}

export function sightOf(daemon: Daemon, seat: Seat | null): Sight {
  return seat ? stationOf(seat).sight(daemon, seat) : NOBODY;
}

export function agentOf(daemon: Daemon, seat: Seat | null): Agent | undefined {
  return seat ? daemon.views.agentById(seat.id) : undefined;
}

export function turnOf(daemon: Daemon, { author, turn }: StoredTask): number {
  return sightOf(daemon, author).turn ?? turn;
}

/** Of its author, or what an author has left. */
export function workOf(daemon: Daemon, task: StoredTask): Promise<Work | undefined> {
  return stationOf(task.author).work(daemon, task);
}

/** No work is lost: a worktree goes only if all in it has landed, or is on the task's branch. */
export async function dismiss(daemon: Daemon, task: StoredTask, seat: Seat, keep?: Removal['keep']): Promise<void> {
  // A reviewer that is still ending its turn would keep the author's worktree in use.
  if (task.reviewer && task.reviewer.id !== seat.id) await dismissLocal(daemon, task, task.reviewer);
  await stationOf(seat).dismiss(daemon, task, seat, keep);
}
