// Half-written text, which outlasts a change of screen, a lost connection and a reload.
import { signal, type Signal } from '@preact/signals';
import { nanoid } from 'nanoid';
import { act, type Deed } from './actions.js';
import type { Receipt } from '../../wire.js';
import { keep, load } from './storage.js';

/** Each edit gets a new key. So the same text, sent again after a lost answer, is known for a repeat. */
interface Written {
  key: string;
  text: string;
}

const drafts = new Map<string, Draft>();

export class Draft {
  readonly #written: Signal<Written>;

  private constructor(readonly name: string) {
    const [, key = nanoid(), text = ''] = /^(\S+) (.*)$/s.exec(load(`draft ${name}`) ?? '') ?? [];
    this.#written = signal({ key, text });
  }

  static of(name: string): Draft {
    const draft = drafts.get(name) ?? new Draft(name);
    drafts.set(name, draft);
    return draft;
  }

  get text(): string {
    return this.#written.value.text;
  }

  get isEmpty(): boolean {
    return this.text.trim() === '';
  }

  write(text: string): void {
    const key = nanoid();
    this.#written.value = { key, text };
    keep(`draft ${this.name}`, text ? `${key} ${text}` : null);
  }

  /** The text stays unless it has arrived, and also if more was typed meanwhile. */
  async send(deed: Deed): Promise<Receipt | undefined> {
    const { key } = this.#written.peek();
    const receipt = await act({ ...deed, key });
    if (receipt && this.#written.peek().key === key) this.write('');
    return receipt;
  }
}
