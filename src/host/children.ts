import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Terminal } from '../backends/backend.js';
import type { Child, Command, Exit, PipedChild } from '../harnesses/bridge.js';
import { within } from '../system/deferred.js';
import { identify, type ProcessId } from '../system/processes.js';
import type { Environment } from '../system/programs.js';

const STDERR_TAIL_LENGTH = 4000;
const STDERR_DRAIN_MS = 200;

/** Starts a runtime's processes and keeps a list of them, so that they can be ended whoever dies first. */
export class Children {
  readonly started: ProcessId[] = [];
  /** The harness's own process. */
  pid: number | null = null;

  constructor(
    private readonly defaults: { cwd: string; env: Environment },
    private readonly onStart: () => void,
  ) {}

  async runInTerminal(terminal: Terminal, command: Command): Promise<Child> {
    const child = await terminal.run(this.#complete(command));
    this.pid = child.pid;
    this.#add(child.pid);
    return child;
  }

  async runPiped(command: Command): Promise<PipedChild> {
    const { program, args, cwd, env } = this.#complete(command);
    const child = spawn(program, args, { cwd, env, detached: true });
    let output = '';
    child.stderr
      .setEncoding('utf8')
      .on('data', (text: string) => (output = (output + text).slice(-STDERR_TAIL_LENGTH)));
    child.stdin.on('error', () => {});
    const drained = new Promise((resolve) => child.stderr.on('close', resolve));
    const exited = new Promise<Exit>((resolve) => {
      // A grandchild may hold stderr open for ever.
      child.on(
        'exit',
        (code, signal) => void within(STDERR_DRAIN_MS, drained).then(() => resolve({ code, signal, output })),
      );
    });
    await once(child, 'spawn');
    const pid = Number(child.pid);
    this.pid ??= pid;
    this.#add(pid);
    return { pid, stdin: child.stdin, stdout: child.stdout, exited };
  }

  #complete({ program, args, env, cwd = this.defaults.cwd }: Command): Required<Command> {
    return { program, args, cwd, env: { ...this.defaults.env, ...env } };
  }

  #add(pid: number): void {
    const child = identify(pid);
    if (child) this.started.push(child);
    this.onStart();
  }
}
