import { closeSync, constants, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateDirectory } from '../../../install/home.js';
import { readJsonFile } from '../config.js';
import { Tail } from '../files.js';
import { hookPayload, type Hook } from '../payloads.js';
import type { Decision } from './decisions.js';

export interface HookCall {
  /** Names the call while its shell runs. */
  key: string;
  /** The Claude Code process that made it. */
  pid: number;
  /** Undefined for a payload that Nexus does not understand. */
  hook: Hook | undefined;
}

/** The directory where the scripts in runtime/plugin/hooks leave their payloads and wait for answers. */
export class Spool {
  readonly index: Tail;
  #isSuperseded = false;

  constructor(
    readonly directory: string,
    primer: string,
  ) {
    makePrivateDirectory(directory);
    this.index = new Tail(join(directory, 'index'));
    const output = { hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext: primer } };
    writeFileSync(join(directory, 'primer.json'), JSON.stringify(output), { mode: 0o600 });
  }

  /** The calls since the last time, in order. */
  take(): HookCall[] {
    return this.index.read().flatMap((line) => {
      const [, key, pid] = /^(\d+) (\d*)$/.exec(line) ?? [];
      if (!key) return [];
      const file = join(this.directory, `${key}.json`);
      const payload = readJsonFile(file);
      rmSync(file, { force: true });
      return { key, pid: Number(pid), hook: hookPayload.safeParse(payload).data };
    });
  }

  /** While this is so, the prompt hook turns away Claude's continuation after a limit. */
  markSuperseded(isSuperseded: boolean): void {
    if (isSuperseded === this.#isSuperseded) return;
    this.#isSuperseded = isSuperseded;
    const path = join(this.directory, 'superseded');
    if (isSuperseded) writeFileSync(path, '', { mode: 0o600 });
    else rmSync(path, { force: true });
  }

  /** Lets a permission hook go. With no decision, the question stays with the person at the terminal. */
  answer(key: string, decision?: Decision): void {
    const output = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } };
    const path = join(this.directory, `${key}.answer`);
    // Opened for reading too, so that it does not matter whether the hook still waits.
    const pipe = openSync(path, constants.O_RDWR | constants.O_CREAT, 0o600);
    writeSync(pipe, `${decision ? JSON.stringify(output) : ''}\n`);
    closeSync(pipe);
    rmSync(path);
  }
}
