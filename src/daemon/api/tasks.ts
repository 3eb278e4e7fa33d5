import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { StoredTask } from '../../protocol/stored-task.js';
import { hasEnded, type Task } from '../../protocol/task.js';
import { deferred } from '../../system/deferred.js';
import type { Daemon } from '../daemon.js';
import { withoutMarkers } from '../environment/variables.js';
import { addTask } from '../tasks/add.js';
import { approve } from '../tasks/approve.js';
import { checkoutsOf } from '../tasks/checkouts.js';
import { cancel, retry } from '../tasks/control.js';
import { diffOf } from '../tasks/diff.js';
import { reportPosted } from '../tasks/posted/report.js';
import { report } from '../tasks/report.js';
import { anyCanMove, boardOf, inOrder, viewOf } from '../tasks/views.js';
import { shellOf, type Handlers } from './call.js';

/** Changes that come within this time share one board. */
const BOARD_MS = 50;

type Method =
  | 'addTask'
  | 'tasks'
  | 'board'
  | 'checkouts'
  | 'task'
  | 'cancelTask'
  | 'retryTask'
  | 'waitTasks'
  | 'reportTask'
  | 'land'
  | 'diff';

export const taskHandlers: Handlers<Method> = {
  addTask: async (request, { daemon, connection: { env, cwd }, by }) =>
    viewOf(daemon, await addTask(daemon, { by, env, cwd }, request)),

  checkouts: (_, { daemon, connection }) => checkoutsOf(daemon, connection),

  async tasks({ all, state }, { daemon, emitAll }) {
    const { board } = daemon.tasks;
    const withEnded = state ? hasEnded(state) : all;
    const withQueued = state === undefined || state === 'queued';
    const found = withEnded
      ? [...board.file.tasks.values()]
      : inOrder([...board.started(), ...(withQueued ? board.queued : [])]);
    function* views(): Generator<Task | undefined> {
      for (const task of found) yield (state ?? task.state) === task.state ? viewOf(daemon, task) : undefined;
    }
    await emitAll(views());
    return null;
  },

  async board({ follow }, { daemon, connection: { signal }, emitAll }) {
    let news = deferred();
    let shown = '';
    for (const event of ['task', 'tasksReviewed'] as const) daemon.events.follow(event, signal, () => news.resolve());
    signal.addEventListener('abort', () => news.resolve());
    for (;;) {
      const board = boardOf(daemon);
      const json = JSON.stringify(board);
      if (json !== shown) await emitAll([board]);
      shown = json;
      if (!follow) return null;
      await news.promise;
      await sleep(BOARD_MS, undefined, { signal });
      news = deferred();
    }
  },

  task({ id }, { daemon }) {
    const task = daemon.tasks.board.find(id);
    return { ...viewOf(daemon, task), text: task.text };
  },

  async cancelTask({ id }, { daemon, by }) {
    const task = daemon.tasks.board.find(id);
    await awaitMachineOf(daemon, task);
    await cancel(daemon, by, task);
    return viewOf(daemon, task);
  },

  async retryTask({ id, ...change }, call) {
    const { daemon, connection } = call;
    const task = daemon.tasks.board.find(id);
    daemon.tasks.origins.lend(task, shellOf(call));
    await awaitMachineOf(daemon, task);
    await retry(daemon, task, change, connection.env);
    return viewOf(daemon, task);
  },

  async waitTasks({ ids, watched }, { daemon, connection: { signal }, emit }) {
    const { board } = daemon.tasks;
    const named = ids.length > 0 ? ids.map((id) => board.find(id)) : undefined;
    const tasks = new Set(
      named ?? [...watched.flatMap((id) => board.get(id) ?? []), ...board.started(), ...board.queued],
    );
    if (!named)
      daemon.events.follow('task', signal, (id) => hasEnded(board.find(id).state) || tasks.add(board.find(id)));
    if (anyCanMove(daemon, named)) emit({ watched: [...tasks].map(({ id }) => id) });
    await until(daemon, () => !anyCanMove(daemon, named), signal);
    return (named ?? inOrder([...tasks])).map((task) => viewOf(daemon, task));
  },

  async reportTask({ ok, text }, { daemon, by }) {
    const posting = daemon.tasks.postings.get(by.id);
    return posting ? reportPosted(daemon, posting, ok, text) : viewOf(daemon, await report(daemon, by, ok, text));
  },

  async land({ names, commit, queued }, call) {
    const { daemon, connection, emit } = call;
    const { env, signal } = connection;
    const { board, dispatcher, origins } = daemon.tasks;
    const tasks = queued
      ? names.map((id) => board.find(id))
      : await approve(daemon, names, withoutMarkers(env), commit);
    for (const task of new Map(tasks.map((each) => [each.origin, each])).values()) origins.lend(task, shellOf(call));
    emit({ queued: tasks.map(({ id }) => id) });
    // One that goes back may be submitted again while the others are still checked.
    const results = new Map<StoredTask, Task>();
    const note = (task: StoredTask): void => {
      if (results.has(task)) return;
      const view = viewOf(daemon, task);
      emit({ task: view });
      if (task.state !== 'checking' || !task.approved || dispatcher.holdOf(task)) results.set(task, view);
    };
    daemon.events.follow('task', signal, (id) => tasks.filter((task) => task.id === id).forEach(note));
    tasks.forEach(note);
    await until(daemon, () => results.size === tasks.length, signal);
    for (const task of tasks) await dispatcher.settled(task);
    return tasks.map((task) => results.get(task) as Task);
  },

  diff: ({ name, stat }, { daemon, connection }) => diffOf(daemon, name, withoutMarkers(connection.env), stat),
};

async function awaitMachineOf(daemon: Daemon, task: StoredTask): Promise<void> {
  const machine = daemon.machines.get(task.machine?.id ?? '');
  if (machine) await daemon.dialler.awaitTry(machine);
}

async function until({ events }: Daemon, holds: () => boolean, signal: AbortSignal): Promise<void> {
  while (!holds()) await once(events, 'tasksReviewed', { signal });
}
