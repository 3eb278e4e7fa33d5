// The records of a task's agents, which outlive them.
import { copyFileSync, existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateDirectory, paths } from '../../install/home.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import { recordPath } from '../../store/record.js';

/** The latest under the seat's name, and earlier ones with a number after it. */
export function keepRecord(home: string, task: StoredTask, sessionId: string): void {
  const record = recordPath(home, sessionId);
  const name = sessionId === task.reviewer?.id ? task.reviewer.name : task.id;
  if (!task.borrowed && existsSync(record)) keepRecordFrom(home, task, name, record);
}

export function keepRecordFrom(home: string, task: StoredTask, name: string, record: string): void {
  const directory = makePrivateDirectory(paths.taskRecords(home, task.id));
  const path = join(directory, `${name}.jsonl`);
  if (existsSync(path)) renameSync(path, join(directory, `${name}-${readdirSync(directory).length}.jsonl`));
  copyFileSync(record, path);
}

/** Where the record of an agent that has gone is kept, if it worked on a task. */
export function keptRecord(home: string, name: string): string | undefined {
  const [whole, id] = /^(t_\d+)(?:-[\w-]+)?$/.exec(name.toLowerCase()) ?? [];
  const path = id && join(paths.taskRecords(home, id), `${whole}.jsonl`);
  return path && existsSync(path) ? path : undefined;
}
