import { resolve } from 'node:path';
import { newId } from '../protocol/ids.js';
import type { Task } from '../protocol/task.js';
import type { Calls } from './calls.js';
import type { LandOptions, Patience, TaskOptions } from './options.js';
import { TimeLimit } from './time-limit.js';

/** The mark is picked here, so that asking again after a lost daemon adds no second task. */
export function addTask(calls: Calls, text: string, { cwd = '.', ...options }: TaskOptions): Promise<Task> {
  return calls.call('addTask', { ...options, text, cwd: resolve(cwd), mark: newId('m') });
}

export function waitForTasks(calls: Calls, ids: string[], patience: Patience): Promise<Task[]> {
  const limit = new TimeLimit(patience);
  let watched: string[] = [];
  const onItem = (item: { watched: string[] }): void => {
    watched = item.watched;
    limit.start('Tasks are still under way. See them with "nexus tasks".');
  };
  return calls
    .follow('waitTasks', () => ({ ids, watched }), { signal: limit.signal, onItem })
    .finally(() => limit.stop());
}

/** Once they are in the queue, a repeat only waits: it must not approve a commit that has come since. */
export function land(calls: Calls, names: string[], { commit, onProgress, signal }: LandOptions): Promise<Task[]> {
  let queued: string[] | undefined;
  return calls.follow('land', () => ({ names: queued ?? names, commit, queued: queued !== undefined }), {
    signal,
    onItem: (item) => ('queued' in item ? void (queued = item.queued) : onProgress?.(item.task)),
  });
}
