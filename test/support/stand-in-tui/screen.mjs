const { stdin, stdout } = process;
const RULE = '─';

/** A full-screen program in raw mode, with a prompt line and at most one yes-or-no dialog. */
export class Screen {
  onSubmit = () => {};
  onEscape = () => {};
  #lines = [];
  #status = 'starting';
  #draft = '';
  #dialog;

  constructor() {
    stdin.setRawMode(true).setEncoding('utf8');
    // Escape sequences, such as arrow keys and the terminal's reports, are passed over whole.
    // eslint-disable-next-line no-control-regex
    stdin.on('data', (keys) => keys.match(/\x1b\[[0-?]*[ -/]*[@-~]|./gsu).forEach((key) => this.#press(key)));
    stdout.on('resize', () => this.#draw());
    this.#draw();
  }

  print(text) {
    this.#lines = [
      ...this.#lines,
      ...text
        .slice(-2000)
        .replace(/[^\P{Cc}\n]/gu, '')
        .split('\n'),
    ].slice(-12);
    this.#draw();
  }

  setStatus(status) {
    this.#status = status;
    this.#draw();
  }

  /** Resolves to whether the person agreed. */
  ask(question) {
    return new Promise((resolve) => {
      this.#dialog = { question, resolve };
      this.#draw();
    });
  }

  closeDialog(agreed) {
    this.#dialog?.resolve(agreed);
    this.#dialog = undefined;
    this.#draw();
  }

  #press(key) {
    if (key === '\x1a') return this.#suspend();
    if (key === '\x1b') {
      this.onEscape();
      this.closeDialog(false);
    } else if (this.#dialog) {
      if (key === '\r' || key === '1') this.closeDialog(true);
    } else if (key === '\x03' && !this.#draft) process.exit(0);
    else if (key === '\x03') this.#draft = '';
    else if (key === '\x7f') this.#draft = this.#draft.slice(0, -1);
    else if (key === '\r') this.#submit();
    else if (key >= ' ') this.#draft += key;
    this.#draw();
  }

  #submit() {
    const text = this.#draft;
    this.#draft = '';
    if (text) this.onSubmit(text);
  }

  #suspend() {
    stdin.setRawMode(false).pause();
    process.once('SIGCONT', () => {
      stdin.setRawMode(true).resume();
      this.print('resumed');
    });
    process.kill(0, 'SIGTSTP');
  }

  #draw() {
    const footer = [`${RULE} stand-in ${stdout.columns}x${stdout.rows} ${this.#status}`, `> ${this.#draft}`];
    const lines = [...this.#lines, ...(this.#dialog ? [this.#dialog.question] : []), ...footer];
    const toDraft = `\x1b[A\x1b[${((this.#draft.length + 2) % stdout.columns) + 1}G`;
    stdout.write(`\x1b[H${lines.join('\x1b[K\r\n')}\x1b[J\r\n${RULE}${toDraft}`);
  }
}
