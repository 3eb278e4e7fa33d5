import { exitCodeOf, type NexusError } from '../protocol/errors.js';
import { paintFor, type Paint } from '../text/paint.js';
import { printable } from '../text/strings.js';

/** Where a command's results go: as JSON for a script, or as text for a person. */
export class Output {
  #noted = false;
  #warned = false;

  constructor(readonly json: boolean) {
    // A reader such as `head` may leave early, which is no fault.
    process.stdout.on('error', () => process.exit());
  }

  get paint(): Paint {
    return paintFor(process.stdout);
  }

  /** Prints a result, or one item of a stream, on a line of its own. */
  print<T>(value: T, asText: (value: T, paint: Paint) => string): void {
    const text = this.json ? toJson(value) : asText(value, this.paint);
    if (text !== '') process.stdout.write(`${text}\n`);
  }

  /** Resolves once all that was printed has been written. */
  flushed(): Promise<void> {
    return new Promise((resolve, reject) => process.stdout.write('', (error) => (error ? reject(error) : resolve())));
  }

  /** Ends the process once all is written, which is quicker than letting Node wind down. */
  async exit(): Promise<never> {
    await this.flushed();
    if (this.#noted) await new Promise((resolve) => process.stderr.write('', resolve));
    process.exit();
  }

  /** Something for a person that is not the result. */
  note(text: string): void {
    this.#noted = true;
    process.stderr.write(`${printable(text)}\n`);
  }

  warnOnce(text: string): void {
    if (!this.#warned) this.note(`Warning: some settings are not in force.\n${text}`);
    this.#warned = true;
  }

  fail({ code, message }: NexusError): void {
    if (this.json) this.print({ error: { code, message } }, String);
    else this.note(`Error: ${message}`);
    process.exitCode = exitCodeOf(code);
  }
}

/** JSON itself lets the C1 controls through, and a terminal obeys those. */
function toJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}

export function wantsJson(argv: string[]): boolean {
  return argv.slice(0, argv.includes('--') ? argv.indexOf('--') : undefined).includes('--json');
}
