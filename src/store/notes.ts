// A host's notes: what a daemon needs to know if it finds that host dead.
import { join } from 'node:path';
import { paths } from '../install/home.js';
import { attemptKey, note, type Handover, type Note } from '../protocol/host-api.js';
import { parseJson } from '../system/json.js';
import { toFrame } from '../transport/framing.js';
import { AppendFile } from './append-file.js';
import { refuseNewerFormat } from './format.js';
import { linesForward } from './lines.js';

const REWRITE_AFTER_BYTES = 1024 * 1024;

/** Holds one runtime's notes and scratch files, until the daemon has dealt with its end. */
export function runtimeDirectory(home: string, sessionId: string, runtimeId: string): string {
  return join(paths.agent(home, sessionId), runtimeId);
}

export class NotesWriter {
  readonly #file: AppendFile;
  #behind = false;

  /** `whole` gives everything that still matters, for when the file is written afresh. */
  constructor(
    directory: string,
    private readonly whole: () => Note,
  ) {
    this.#file = new AppendFile(join(directory, 'notes.jsonl'));
  }

  /** Throws if the disk refuses; the next write then makes up for it. */
  write(change: Note, { sync = false } = {}): void {
    const afresh = this.#behind || this.#file.size > REWRITE_AFTER_BYTES;
    this.#behind = true;
    if (afresh) this.#file.replace([this.whole()]);
    this.#file.append(toFrame(change), { sync });
    this.#behind = false;
  }
}

/** The notes merged into one. Undefined if the host never wrote any, and so never started a harness. */
export function readNotes(directory: string): Note | undefined {
  const path = join(directory, 'notes.jsonl');
  const handovers = new Map<string, Handover>();
  let merged: Note | undefined;
  for (const { text } of linesForward(path)) {
    const value = parseJson(text);
    refuseNewerFormat(value, path);
    const { data } = note.safeParse(value);
    merged = { ...merged, ...data };
    for (const handover of data?.handovers ?? []) handovers.set(attemptKey(handover), handover);
  }
  return merged && { ...merged, handovers: [...handovers.values()] };
}
