import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../../../system/json.js';
import { readJsonFile } from '../config.js';
import { Tail, watchFile } from '../files.js';
import { statusFile, transcriptRow, type Hook, type Status, type TranscriptRow } from '../payloads.js';
import { SubagentUsage } from '../subagent-usage.js';
import { findTranscript } from '../transcripts.js';

const LONGEST_LAG_MS = 60_000;

/** The two files that a Claude Code process keeps about itself: its status and its conversation's transcript. */
export class SessionFiles {
  status: Status | undefined;
  subagentUsage: SubagentUsage | undefined;
  #statusPath = '';
  #transcript: Tail | undefined;
  #unwatchStatus = (): void => {};
  #unwatchTranscript = (): void => {};
  /** Older rows are history, which a fork copies into its new file. */
  #since = Date.now();

  constructor(
    private readonly config: string,
    private readonly onChange: () => void,
  ) {}

  get hasTranscript(): boolean {
    return existsSync(this.#transcript?.path ?? '');
  }

  followProcess(pid: number): void {
    this.#statusPath = join(this.config, 'sessions', `${pid}.json`);
    this.#unwatchStatus();
    this.#unwatchStatus = watchFile(this.#statusPath, this.onChange);
  }

  /** What the transcript already holds is history, and is passed over. */
  followConversation({ session_id: id, transcript_path: expected }: Hook, isNew: boolean): void {
    const path = existsSync(expected) ? expected : (findTranscript(this.config, id) ?? expected);
    this.#follow(new Tail(path, isNew ? 0 : statSync(path, { throwIfNoEntry: false })?.size));
  }

  /** A transcript moves when Claude enters a worktree. */
  followMove({ transcript_path: path }: Hook): void {
    const tail = this.#transcript;
    if (tail && tail.path !== path && !existsSync(tail.path)) this.#follow(tail.movedTo(path));
  }

  /** Refreshes the status, and returns the rows added since the last time. */
  read(): TranscriptRow[] {
    this.status = statusFile.safeParse(readJsonFile(this.#statusPath)).data ?? this.status;
    const rows = (this.#transcript?.read() ?? []).flatMap(
      (line) => transcriptRow.safeParse(parseJson(line)).data ?? [],
    );
    // A clock that was set back must not turn new rows into history.
    if (Date.now() < this.#since) this.#since = Date.now() - LONGEST_LAG_MS;
    return rows.filter(({ timestamp = '' }) => !(Date.parse(timestamp) < this.#since));
  }

  close(): void {
    this.#unwatchStatus();
    this.#unwatchTranscript();
  }

  #follow(tail: Tail): void {
    this.#transcript = tail;
    this.subagentUsage = new SubagentUsage(tail.path);
    this.#unwatchTranscript();
    this.#unwatchTranscript = watchFile(tail.path, this.onChange);
  }
}
