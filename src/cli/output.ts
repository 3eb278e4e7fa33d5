import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { codeOf, exitCodeOf, messageOf, toNexusError, type NexusError } from '../protocol/errors.js';
import { paintFor, type Paint } from '../text/paint.js';
import { printable } from '../text/strings.js';

const SLOW_MS = 10_000;

/** Where a command's results go: as JSON for a script, or as text for a person. */
export class Output {
  #noted = false;
  #diverted?: (text: string) => void;
  readonly #warned = new Set<string>();

  constructor(readonly json: boolean) {}

  get paint(): Paint {
    return paintFor(process.stdout);
  }

  /** Prints a result, or one item of a stream, on a line of its own. */
  print<T>(value: T, asText: (value: T, paint: Paint) => string): void {
    const text = this.json ? toJson(value) : asText(value, this.paint);
    if (text !== '') this.write(`${text}\n`);
  }

  write(text: string): void {
    if (isPipeOrTerminal(process.stdout)) return void process.stdout.write(text);
    try {
      // Node's own stream ignores a short write, which is how a disk fills up.
      writeFileSync(1, text);
    } catch (error) {
      failToWrite(error);
    }
  }

  /** Resolves once all that was printed has been written. */
  flushed(): Promise<void> {
    return new Promise((resolve) => process.stdout.write('', (error) => (error ? failToWrite(error) : resolve())));
  }

  /** Ends the process once all is written, which is quicker than letting Node wind down. */
  async exit(): Promise<never> {
    await this.flushed();
    if (this.#noted) await new Promise((resolve) => process.stderr.write('', resolve));
    process.exit();
  }

  /** Something for a person that is not the result. */
  note(text: string): void {
    if (this.#diverted) return this.#diverted(text);
    this.#noted = true;
    process.stderr.write(`${printable(text)}\n`);
  }

  /** For a wait that may rightly be long. Only a person at a terminal is told. */
  noteIfSlow<T>(text: string, wait: Promise<T>): Promise<T> {
    const timer = setTimeout(() => process.stderr.isTTY && this.note(text), SLOW_MS);
    return wait.finally(() => clearTimeout(timer));
  }

  /**
   * For a command that draws on the terminal, where a line on standard error would land in the picture. Until the
   * returned function is called, notes go to `show`, and warnings are left for the next command to give.
   */
  divertNotes(show: (text: string) => void): () => void {
    const before = this.#diverted;
    this.#diverted = show;
    return () => void (this.#diverted = before);
  }

  warnOnce(text: string): void {
    if (this.#diverted) return;
    if (!this.#warned.has(text)) this.note(`Warning: ${text}`);
    this.#warned.add(text);
  }

  fail({ code, message }: NexusError): void {
    if (this.json) this.print({ error: { code, message } }, String);
    else this.note(`Error: ${message}`);
    process.exitCode = exitCodeOf(code);
  }
}

/** Makes a failure that no command catches end in one sentence, and not in silence or a page of our source. */
export function guardProcess(): void {
  // Ahead of oclif's own listener, which would throw.
  process.stdout.prependListener('error', failToWrite);
  process.on('uncaughtException', (error) => exitWith(toNexusError(error).message));
}

function isPipeOrTerminal(stream: NodeJS.WritableStream): boolean {
  return stream instanceof Socket;
}

function failToWrite(error: unknown): never {
  // A reader such as `head` may leave early, and a terminal may be closed, which is no fault.
  if (codeOf(error) === 'EPIPE' || process.stdout.isTTY) process.exit();
  exitWith(
    `The output could not be written (${messageOf(error)}). The command's work is not undone, and "nexus log" has any answer.`,
  );
}

function exitWith(message: string): never {
  try {
    writeFileSync(2, `Error: ${printable(message)}\n`);
  } finally {
    process.exit(1);
  }
}

/** JSON itself lets the C1 controls through, and a terminal obeys those. */
function toJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}

export function wantsJson(argv: string[]): boolean {
  return argv.slice(0, argv.includes('--') ? argv.indexOf('--') : undefined).includes('--json');
}
