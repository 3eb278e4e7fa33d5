import { copyFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { jsonObject } from '../protocol/agent.js';
import { makePrivateDirectory, paths } from '../install/home.js';
import { storedOrigin, storedTask, type StoredOrigin, type StoredTask } from '../protocol/stored-task.js';
import { parseJson } from '../system/json.js';
import { toFrame } from '../transport/framing.js';
import { AppendFile } from './append-file.js';
import { damagedPath } from './damaged.js';
import { refuseNewerFormat } from './format.js';
import { linesForward } from './lines.js';

const KEPT_PASSES = 1000;
/** The file is written afresh once it has this many lines more than twice what it needs. */
const SLACK_LINES = 5000;

/** A task's first line is the whole of it, and each later one a change. All of one line holds, or none. */
const line = z.looseObject({
  tasks: z.record(z.string(), jsonObject).optional(),
  origin: storedOrigin.optional(),
  passed: z.string().optional(),
  hired: z.number().optional(),
  /** The highest number that a task has had. */
  last: z.number().optional(),
});

type Line = z.input<typeof line>;

type TaskGlimpse = Pick<StoredTask, 'id' | 'state' | 'title'>;

/** For a process that is not the daemon, and so must not write. */
export function peekTasks(home: string): TaskGlimpse[] {
  const tasks = new Map<string, TaskGlimpse>();
  for (const { text } of linesForward(paths.taskFile(home))) {
    for (const [id, change] of Object.entries(line.safeParse(parseJson(text)).data?.tasks ?? {})) {
      const { state, title } = { ...tasks.get(id), ...change } as Partial<TaskGlimpse>;
      if (state && title !== undefined) tasks.set(id, { id, state, title });
    }
  }
  return [...tasks.values()];
}

/** Every task of a home, with what they share. Nothing changes in memory unless it has been written. */
export class TaskFile {
  readonly tasks = new Map<string, StoredTask>();
  readonly origins = new Map<string, StoredOrigin>();
  readonly #passed = new Set<string>();
  readonly #file: AppendFile;
  #hired = 0;
  #last = 0;
  #lines = 0;

  constructor(home: string) {
    this.#file = new AppendFile(paths.taskFile(home));
    if (this.#replay()) return;
    copyFileSync(this.#file.path, damagedPath(home, 'tasks.jsonl'));
    this.#compact();
  }

  get nextId(): string {
    return `t_${this.#last + 1}`;
  }

  /** How many tasks agents have added since a person last acted. */
  get hired(): number {
    return this.#hired;
  }

  hasPassed(key: string): boolean {
    return this.#passed.has(key);
  }

  add(task: StoredTask): void {
    this.#write({ tasks: { [task.id]: task }, last: this.#last + 1 }, true);
    this.tasks.set(task.id, task);
    this.#last++;
  }

  /** A change that a power cut may lose, as `sync: false` allows, has to be one that is found out again. */
  update(changes: [StoredTask, Partial<StoredTask>][], { sync = true } = {}): void {
    this.#write({ tasks: Object.fromEntries(changes.map(([{ id }, change]) => [id, change])) }, sync);
    for (const [task, change] of changes) Object.assign(task, change);
  }

  saveOrigin(origin: StoredOrigin): void {
    this.#write({ origin }, true);
    this.origins.set(origin.directory, origin);
  }

  notePassed(key: string): void {
    this.#write({ passed: key }, false);
    this.#pass(key);
  }

  setHired(hired: number): void {
    if (hired !== this.#hired) this.#write({ hired }, false);
    this.#hired = hired;
  }

  #pass(key: string): void {
    this.#passed.add(key);
    for (const oldest of this.#passed) {
      if (this.#passed.size <= KEPT_PASSES) return;
      this.#passed.delete(oldest);
    }
  }

  #write(entry: Line, sync: boolean): void {
    if (this.#lines === 0) makePrivateDirectory(dirname(this.#file.path));
    if (this.#lines > 2 * this.tasks.size + SLACK_LINES) this.#compact();
    this.#file.append(toFrame(entry), { sync });
    this.#lines++;
  }

  #compact(): void {
    const lines: Line[] = [
      { hired: this.#hired, last: this.#last },
      ...[...this.origins.values()].map((origin) => ({ origin })),
      ...[...this.#passed].map((passed) => ({ passed })),
      ...[...this.tasks.values()].map((task) => ({ tasks: { [task.id]: task } })),
    ];
    this.#file.replace(lines);
    this.#lines = lines.length;
  }

  /** False if any of it could not be read. */
  #replay(): boolean {
    const found = new Map<string, object>();
    let isWhole = true;
    for (const { text } of linesForward(this.#file.path)) {
      const value = parseJson(text);
      if (this.#lines++ === 0) refuseNewerFormat(value, this.#file.path);
      const { data } = line.safeParse(value);
      isWhole &&= data !== undefined;
      for (const [id, change] of Object.entries(data?.tasks ?? {})) found.set(id, { ...found.get(id), ...change });
      if (data?.origin) this.origins.set(data.origin.directory, data.origin);
      if (data?.passed) this.#pass(data.passed);
      this.#hired = data?.hired ?? this.#hired;
      this.#last = Math.max(this.#last, data?.last ?? 0);
    }
    for (const [id, value] of found) {
      const { data } = storedTask.safeParse(value);
      if (data && this.origins.has(data.origin)) this.tasks.set(id, data);
      else isWhole = false;
      this.#last = Math.max(this.#last, Number(id.slice(2)) || 0);
    }
    return isWhole;
  }
}
