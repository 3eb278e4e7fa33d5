import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { signal } from '../../../src/system/processes.js';

const PROGRAM = join(import.meta.dirname, 'wire-main.mjs');

/** The network on the way to one machine. Each change holds from the next byte on. */
export class Wire {
  readonly #state = { roundTripMs: 0, silent: false, era: 0, strandedBefore: 0 };

  constructor(private readonly directory: string) {
    writeFileSync(join(directory, 'pids'), '');
    this.#set({});
  }

  /** Runs a program at the other end of the wire. */
  get prefix() {
    return [process.execPath, PROGRAM, this.directory];
  }

  /** How many connections have been opened, or tried. */
  get dials() {
    return this.#connections().length;
  }

  /** Half of it is added in each direction. */
  delay(roundTripMs: number) {
    this.#set({ roundTripMs });
  }

  /** Writes succeed and nothing arrives, not even a hang-up. A connection that is begun now hangs for good. */
  silence() {
    this.#set({ silent: true });
  }

  /** What was held arrives. With `stranding`, only new connections work, until a plain repair lets the old ones go on. */
  repair({ stranding = false } = {}) {
    const era = this.#state.era + 1;
    this.#set({ silent: false, era, strandedBefore: stranding ? era : 0 });
  }

  /** Closes every connection at both ends, and loses what was under way. New ones work. */
  cut() {
    const wires = new Set(this.#connections().map(([wire]) => wire));
    for (const { pid, args } of this.processes()) if (wires.has(pid) && args.includes(PROGRAM)) signal(pid, 'SIGKILL');
  }

  /** What still runs of its connections: itself, sshd and all under those. */
  processes() {
    const all = execaSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='])
      .stdout.split('\n')
      .map((line) => /^\s*(\d+) +(\d+) +(\S+) +(.*)$/.exec(line)!)
      .filter(([, , , state]) => !state!.startsWith('Z'))
      .map(([, pid, parent, , args]) => ({ pid: +pid!, parent: +parent!, args: args! }));
    const noted = new Set(this.#connections().flat());
    // A pid may have been used again.
    const isOurs = (args: string) => args.includes(this.directory) || /^sshd|bin\/link\.cjs/.test(args);
    const found = all.filter(({ pid, args }) => noted.has(pid) && isOurs(args));
    for (const { pid } of found) found.push(...all.filter((each) => each.parent === pid && !found.includes(each)));
    return found.map(({ pid, args }) => ({ pid, args }));
  }

  #connections() {
    const lines = readFileSync(join(this.directory, 'pids'), 'utf8').split('\n').slice(0, -1);
    return lines.map((line) => line.split(' ').map(Number));
  }

  #set(change: object) {
    const file = join(this.directory, 'state');
    writeFileSync(`${file}.new`, JSON.stringify(Object.assign(this.#state, change)));
    renameSync(`${file}.new`, file);
  }
}
