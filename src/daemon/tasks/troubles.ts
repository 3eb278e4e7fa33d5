import type { Trouble } from '../../protocol/daemon-api.js';
import { needsPerson } from '../../protocol/task.js';
import { count } from '../../text/strings.js';
import { someOf } from '../../text/words.js';
import type { Daemon } from '../daemon.js';
import { viewOf } from './views.js';

/** The tasks that cannot go on, those with the same cause together. A review is no trouble. */
export function taskTroubles(daemon: Daemon): Trouble[] {
  const { board } = daemon.tasks;
  const firstReady = [...board.ready.values()].flatMap(([first]) => first ?? []);
  const [firstOverCap] = board.overCap;
  const byCause = new Map<string, string[]>();
  for (const task of [...board.started(), ...firstReady, ...(firstOverCap ? [firstOverCap] : [])]) {
    const view = viewOf(daemon, task);
    const cause = view.state !== 'review' && needsPerson(view) && view.detail;
    if (cause) byCause.set(cause, [...(byCause.get(cause) ?? []), task.id]);
  }
  return [...byCause].map(([cure, ids]) => ({
    agent: '',
    about: 'tasks',
    why: `${ids.length === 1 ? ids[0] : `${count(ids.length, 'task')} (${someOf(ids)})`} cannot go on.`,
    cure,
  }));
}
