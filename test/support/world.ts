import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { execa, type Options } from 'execa';
import { expect, onTestFinished } from 'vitest';
import type * as Api from '../../src/client/index.js';
import type { Agent } from '../../src/protocol/agent.js';
import type { Message } from '../../src/protocol/message.js';
import type { Row } from '../../src/protocol/row.js';
import type { Descriptor } from '../../src/protocol/stored.js';
import { callOffComebacks } from '../../src/store/comeback.js';
import { findFamily } from '../../src/system/family.js';
import { identify, isAlive, pidsWithVariable, signal, type ProcessId } from '../../src/system/processes.js';
import { borrowCodeCache, donateCodeCache } from './code-cache.js';
import { unlessGone, walk } from './walk.js';

export const REPOSITORY = resolve(import.meta.dirname, '../..');
export const NEXUS_BIN = join(REPOSITORY, 'bin/nexus.cjs');
const CLIENT = pathToFileURL(join(REPOSITORY, 'dist/client.js')).href;

type RunOptions = Pick<Options, 'cwd' | 'input' | 'env'>;

/** A scratch machine: its own HOME, NEXUS_HOME, project directory and tmux server. */
export class World {
  // Under /tmp, since the usual temporary directory of macOS is too long for tmux's socket.
  readonly root = realpathSync(mkdtempSync('/tmp/nx-'));
  readonly home = this.directory('home');
  readonly project = this.directory('my project');
  /** First on PATH. */
  readonly bin = this.directory('bin');
  /** Change it freely before the first command. */
  readonly env: Record<string, string> = {
    HOME: this.home,
    NEXUS_HOME: join(this.root, 'nexus'),
    PATH: [this.bin, process.env.PATH].join(delimiter),
    TMUX_TMPDIR: this.root,
    TMPDIR: this.directory('tmp'),
    XDG_RUNTIME_DIR: this.directory('run'),
    SHELL: '/bin/sh',
    TERM: 'xterm-256color',
    LANG: 'C.UTF-8',
    ...(process.env.NEXUS_PORTABLE && { NEXUS_PORTABLE: '1' }),
  };

  /** The program that `attempt` and the methods built on it run. */
  nexusBin = NEXUS_BIN;

  readonly #closing = new AbortController();

  constructor() {
    symlinkSync(process.execPath, join(this.bin, 'node'));
    this.program('nexus', `exec '${process.execPath}' '${NEXUS_BIN}' "$@"`);
  }

  get nexusHome() {
    return this.env.NEXUS_HOME!;
  }

  /** Makes NEXUS_HOME, with the code that earlier worlds have compiled. Installing an agent does this. */
  warm() {
    borrowCodeCache(this.nexusHome);
  }

  directory(name: string) {
    const path = resolve(this.root, name);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return path;
  }

  /** Writes a file, by an absolute path or one under the world's root. */
  write(name: string, content: string | Uint8Array, mode = 0o600) {
    const path = resolve(this.root, name);
    this.directory(dirname(path));
    writeFileSync(path, content, { mode });
    return path;
  }

  /** Puts a shell script on PATH. */
  program(name: string, script: string) {
    return this.write(join(this.bin, name), `#!/bin/sh\n${script}\n`, 0o700);
  }

  /** Runs any program in the world. It never rejects. */
  run(program: string, args: string[], options: RunOptions = {}) {
    const stdin = options.input === undefined ? 'ignore' : 'pipe';
    const env = { ...this.env, ...options.env };
    return execa(program, args, { cwd: this.project, ...options, env, stdin, extendEnv: false, reject: false });
  }

  /** Runs `nexus`, whatever comes of it. */
  attempt(args: string[], options?: RunOptions) {
    return this.run(process.execPath, [this.nexusBin, ...args], options);
  }

  /** Runs `nexus`, which must succeed, and returns what it printed. */
  async nexus(...args: string[]) {
    const { exitCode, stdout, stderr } = await this.attempt(args);
    if (exitCode !== 0) throw new Error(`nexus ${args.join(' ').slice(0, 200)} exited ${exitCode}\n${stdout}${stderr}`);
    return stdout;
  }

  async json<T = unknown>(...args: string[]) {
    return JSON.parse(await this.nexus(...args, '--json')) as T;
  }

  async launch(...args: string[]) {
    return JSON.parse(await this.nexus('launch', '--json', ...args)) as Agent;
  }

  /** The built typed API, in this process. `env` is laid over the world's. */
  async client(env?: Record<string, string>) {
    const { Nexus } = (await import(CLIENT)) as typeof Api;
    return new Nexus({ env: env ? { ...this.env, ...env } : this.env });
  }

  show(agent: string) {
    return this.#look(
      ({ calls }, signal) => calls.follow('show', { agent }, { signal }),
      () => this.json<Agent>('show', agent),
    );
  }

  dm(agent: string, body: string, ...flags: string[]) {
    return this.json<Message>('dm', agent, '-m', body, ...flags);
  }

  /** Sends a message and returns the answer. */
  async ask(agent: string, body: string, ...flags: string[]) {
    return (await this.dm(agent, body, '--wait', ...flags)).answer;
  }

  message(id: string) {
    return this.#look(
      ({ calls }, signal) => calls.follow('message', { id }, { signal }),
      () => this.json<Message>('message', 'show', id),
    );
  }

  rows(agent: string) {
    return this.#look(
      async (client, signal) => {
        const rows: Row[] = [];
        for await (const row of client.log(agent, { peek: true, signal })) rows.push(row);
        return rows;
      },
      async () => {
        const lines = (await this.nexus('log', agent, '--json')).split('\n');
        return lines.filter(Boolean).map((line) => JSON.parse(line) as Row);
      },
    );
  }

  /** With `idle`, also until nothing is left to deliver. */
  until(agent: string, state: Agent['state']) {
    return this.#look(
      (client, signal) => client.wait(agent, { until: state, signal }),
      () => this.json<Agent>('wait', agent, '--until', state),
    );
  }

  /** Until a message is in a state, and then its receipt. */
  async untilMessage(id: string, state: Message['state']) {
    await expect.poll(async () => (await this.message(id)).state).toBe(state);
    return this.message(id);
  }

  /** Runs `nexus`, which must fail, and returns its exit code and JSON error. */
  async failure(args: string[], options?: RunOptions) {
    const json = ['launch', 'run'].includes(args[0]!) ? args.toSpliced(1, 0, '--json') : [...args, '--json'];
    const { exitCode, stdout } = await this.attempt(json, options);
    return { exitCode, ...(JSON.parse(stdout) as { error?: { code: string; message: string } }).error };
  }

  /** What is stored of an agent. */
  descriptor({ sessionId }: Agent) {
    return JSON.parse(readFileSync(join(this.nexusHome, 'agents', sessionId, 'descriptor.json'), 'utf8')) as Descriptor;
  }

  async killHarness(agent: string) {
    process.kill((await this.show(agent)).pid!, 'SIGKILL');
  }

  /** It stays dead until the next command, unless its guard is `spared`. */
  async killDaemon({ spared = false } = {}) {
    const daemon = identify((await this.json<{ pid: number }>('daemon', 'status')).pid)!;
    if (!spared) {
      process.kill(daemon.pid, 'SIGSTOP');
      callOffComebacks(this.nexusHome);
    }
    process.kill(daemon.pid, 'SIGKILL');
    await expect.poll(() => isAlive(daemon)).toBe(false);
  }

  /** As a power cut does: no process of the world sees another end. */
  async reboot() {
    const frozen = new Set<number>();
    for (let before = -1; frozen.size > before;) {
      before = frozen.size;
      for (const { pid } of await this.processes()) {
        signal(pid, 'SIGSTOP');
        frozen.add(pid);
      }
    }
    // The end of a tmux server would wake its panes, to hang up on them.
    const all = await this.processes();
    for (const { pid } of all.toSorted((a, b) => Number(isTmux(a.args)) - Number(isTmux(b.args))))
      signal(pid, 'SIGKILL');
    await expect.poll(() => this.processes()).toEqual([]);
  }

  /** Runs a command on the world's default tmux server. */
  async tmux(...args: string[]) {
    const { exitCode, stdout, stderr } = await this.run('tmux', ['-u', ...args]);
    if (exitCode !== 0) throw new Error(`tmux ${args.join(' ')}: ${stderr}`);
    return stdout;
  }

  /** What an agent's pane shows. */
  async screen(agent: string) {
    return this.#onPane(agent, 'capture-pane', ['-p', '-J']);
  }

  /** Presses keys in an agent's pane, as `tmux send-keys` names them. */
  async press(agent: string, ...keys: string[]) {
    await this.#onPane(agent, 'send-keys', keys);
  }

  /** The command lines of all that still runs for agents: hosts, harnesses and what those started. */
  async agentProcesses() {
    return (await this.processes()).filter(({ args }) => !/run\.cjs daemon| nexus-guard /.test(args) && !isTmux(args));
  }

  /** With the daemon, its guard and tmux. */
  async processes() {
    const inherited = new Set(pidsWithVariable(`HOME=${this.home}`));
    const { stdout } = await execa('ps', ['-A', '-ww', '-o', 'pid=,stat=,args=']);
    return stdout
      .split('\n')
      .map((line) => /^\s*(\d+) +(\S+) +(.*)$/.exec(line)!)
      .filter(([, pid, state, args]) => !state!.startsWith('Z') && (inherited.has(+pid!) || args!.includes(this.root)))
      .map(([, pid, , args]) => ({ pid: +pid!, args: args! }));
  }

  /** The text of every file under a directory, by its relative path. */
  files(directory: string) {
    const files = walk(directory).filter(({ stats }) => stats.isFile());
    const read = (path: string) => readFileSync(join(directory, path), 'latin1');
    return Object.fromEntries(files.flatMap(({ path }) => unlessGone(() => [[path, read(path)] as const])));
  }

  /** Ends every process that the world started, and removes it. */
  async close() {
    // A client that still waited would start the daemon again.
    this.#closing.abort();
    const marker = `HOME=${this.home}`;
    const roots = (await this.agentProcesses()).flatMap(({ pid }) => identify(pid) ?? []);
    // All are frozen first, so that none starts another. A polite end is slow, and a shell ignores it.
    const frozen = new Map<number, ProcessId>();
    for (let before = -1; frozen.size > before;) {
      before = frozen.size;
      for (const each of findFamily(roots, marker)) {
        signal(each.pid, 'SIGSTOP');
        frozen.set(each.pid, each);
      }
    }
    for (let left = [...frozen.values()]; left.length > 0; left = findFamily(left, marker)) {
      for (const { pid } of left) signal(pid, 'SIGKILL');
      await delay(10);
    }
    if (process.env.KEEP_WORLD) return;
    donateCodeCache(this.nexusHome, join(REPOSITORY, 'dist/daemon.cjs'));
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }

  /**
   * Tests look often, and a process for each look would take most of their time. The built client starts or replaces
   * the daemon just as the command does. Any other install has to be asked through its own command.
   */
  async #look<T>(byClient: (client: Api.Nexus, signal: AbortSignal) => Promise<T>, byCommand: () => Promise<T>) {
    if (this.nexusBin !== NEXUS_BIN) return byCommand();
    return byClient(await this.client(), this.#closing.signal);
  }

  async #onPane(agent: string, command: string, args: string[]) {
    const { socket, pane } = (await this.show(agent)).tmux!;
    return this.tmux('-S', socket, command, '-t', pane, ...args);
  }
}

function isTmux(commandLine: string) {
  return /^(\S*\/)?tmux/.test(commandLine);
}

/** A world that ends with the current test. Set KEEP_WORLD=1 to look at its files afterwards. */
export function createWorld() {
  const world = new World();
  onTestFinished(() => world.close());
  return world;
}
