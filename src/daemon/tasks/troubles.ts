import type { Trouble } from '../../protocol/daemon-api.js';
import { needsPerson } from '../../protocol/task.js';
import { groupBy } from '../../protocol/usage-report.js';
import { count } from '../../text/strings.js';
import { someOf } from '../../text/words.js';
import type { Daemon } from '../daemon.js';
import { viewOf } from './views.js';

/** The tasks that cannot go on, those with the same cause together. A review is no trouble. */
export function taskTroubles(daemon: Daemon): Trouble[] {
  const { board } = daemon.tasks;
  const firstReady = [...board.ready.values()].flatMap(([first]) => first ?? []);
  const [firstOverCap] = board.overCap;
  const tasks = [...board.started(), ...firstReady, ...(firstOverCap ? [firstOverCap] : [])];
  const held = tasks.map((task) => viewOf(daemon, task)).filter((view) => view.state !== 'review' && needsPerson(view));
  return groupBy(held, ({ detail }) => detail).flatMap(([cure, all]) => {
    const ids = all.map(({ id }) => id);
    const why = `${ids.length === 1 ? ids[0] : `${count(ids.length, 'task')} (${someOf(ids)})`} cannot go on.`;
    return cure ? { agent: '', about: 'tasks', why, cure } : [];
  });
}
