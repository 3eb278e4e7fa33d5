import xterm from '@xterm/headless';
import { spawn, type IPty } from 'node-pty';
import { expect } from 'vitest';
import { NEXUS_BIN, type World } from './world.js';

export interface TerminalOptions {
  columns?: number;
  rows?: number;
  cwd?: string;
  /** Laid over the world's environment. */
  env?: Record<string, string>;
}

/** A real terminal with one program in it, as a user would have. It ends with its world. */
export class TestTerminal {
  /** The emulator, for modes, cells and colours. Await `screen()` first, so that it has caught up. */
  readonly emulator: xterm.Terminal;
  readonly pty: IPty;
  /** The exit code, or 128 plus the signal, as a shell gives it. */
  readonly exited: Promise<number>;
  /** Every byte that the program wrote. */
  output = '';
  bells = 0;
  running = true;

  constructor(world: World, [program, ...args]: string[], options: TerminalOptions = {}) {
    const { columns: cols = 100, rows = 30, cwd = world.project } = options;
    this.emulator = new xterm.Terminal({ cols, rows, allowProposedApi: true });
    this.pty = spawn(program!, args, { cols, rows, cwd, env: { ...world.env, ...options.env } });
    this.pty.onData((data) => {
      this.output += data;
      this.emulator.write(data);
    });
    // Answers to the program's queries, such as for the cursor's position.
    this.emulator.onData((answer) => this.type(answer));
    this.emulator.onBell(() => this.bells++);
    this.exited = new Promise((resolve) => {
      this.pty.onExit(({ exitCode, signal }) => {
        this.running = false;
        resolve(signal ? 128 + signal : exitCode);
      });
    });
  }

  /** Sends bytes as the keyboard would: `\r` is Enter, `\x03` is Ctrl-C. */
  type(keys: string) {
    if (this.running) this.pty.write(keys);
  }

  resize(columns: number, rows: number) {
    this.emulator.resize(columns, rows);
    this.pty.resize(columns, rows);
  }

  /** The visible rows, without trailing blanks. */
  async screen() {
    await new Promise<void>((resolve) => this.emulator.write('', resolve));
    const buffer = this.emulator.buffer.active;
    const row = (index: number) => buffer.getLine(buffer.baseY + index)?.translateToString(true) ?? '';
    const rows = Array.from({ length: this.emulator.rows }, (_, index) => row(index).trimEnd());
    return rows.join('\n').trimEnd();
  }

  /** Waits until the screen shows the text. */
  async shows(text: string | RegExp) {
    await expect.poll(() => this.screen()).toMatch(text);
  }

  /** Closes the terminal's window, as it were. */
  hangUp() {
    this.pty.kill('SIGHUP');
    return this.exited;
  }
}

/** Runs any program in a new terminal of the world. */
export function inTerminal(world: World, command: string[], options?: TerminalOptions) {
  return new TestTerminal(world, command, options);
}

/** Runs `nexus` in a new terminal of the world. */
export function nexusInTerminal(world: World, args: string[], options?: TerminalOptions) {
  return inTerminal(world, [process.execPath, NEXUS_BIN, ...args], options);
}
