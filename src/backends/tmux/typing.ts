import { newId } from '../../protocol/ids.js';
import { PASTE_END, PASTE_START } from '../pty/keys.js';
import { guarded, type Pane } from './pane.js';
import { outsideTmux, runTmux } from './server.js';

/** Types a viewer's bytes into a pane. They are pasted, since `send-keys` would go to copy mode or to every pane. */
export class Typing {
  readonly #buffer = `nexus-${newId('a')}`;
  /** One character to a byte. What comes while tmux is at work goes in together. */
  #waiting = '';
  #isPasting = false;
  #isAtWork = false;

  /** `flags` are those that `paste-buffer` needs to leave control characters as they are. */
  constructor(
    private readonly pane: Pane,
    private readonly flags: string[],
  ) {}

  async type(bytes: string): Promise<void> {
    this.#waiting += bytes;
    if (this.#isAtWork) return;
    this.#isAtWork = true;
    try {
      while (this.#waiting !== '') {
        const isPaste = this.#isPasting;
        const marker = isPaste ? PASTE_END : PASTE_START;
        const at = this.#waiting.indexOf(marker);
        if (isPaste && at === -1) return;
        const part = at === -1 ? this.#waiting : this.#waiting.slice(0, at);
        this.#waiting = at === -1 ? '' : this.#waiting.slice(at + marker.length);
        this.#isPasting = !isPaste && at !== -1;
        // tmux brackets a paste if the program has asked for that.
        if (part !== '') await this.#paste(part, isPaste ? ['-p'] : []);
      }
    } finally {
      this.#isAtWork = false;
    }
  }

  async #paste(bytes: string, how: string[]): Promise<void> {
    const { pane, flags } = this;
    const buffer = ['-b', this.#buffer];
    const commands = [
      ['load-buffer', ...buffer, '-'],
      guarded(pane, [['paste-buffer', '-r', ...flags, ...how, ...buffer, '-t', pane.id]]),
      ['delete-buffer', ...buffer],
    ];
    await runTmux(pane, commands, outsideTmux(process.env), Buffer.from(bytes, 'latin1'));
  }
}
