import { vi } from 'vitest';
import type { World } from '../../support/world.js';
import type { Rig } from '../rigs/rig.js';

/** How long a key that may do nothing gets to change the screen, and a screen that may never rest to do so. */
const REACTION_MS = 700;
/** A page of a list that is not waited for is never read. */
const SCROLL_MS = 3000;

/** What a TUI advertises: `/command`, or else keys as tmux names them, with spaces between. */
export type Move = string;

/** What the restless user has to know of one TUI. */
export interface Tui {
  rig: Rig;
  /** Changes the world before the launch, so that no move leaves it: an editor, a browser. */
  prepare?(world: World): void;
  /** Reads the moves from its own footer, help and menus, so that a new version brings its new ones. */
  discover(person: Person): Promise<Move[]>;
  /** Made in every short run. The test fails if `discover` misses one. */
  always: Move[];
  /** Never made, each with the reason. */
  avoid?: Record<Move, string>;
  /** Views that open seconds after their move, and then take the keys. */
  late?: Record<Move, RegExp>;
  /** Whether the main view shows, with an empty prompt that takes keys. A turn may be running. */
  atPrompt(screen: string): boolean;
  /** Whether typed text went to the prompt, where a view that opened late could show it too. */
  holds?: (screen: string, text: string) => boolean;
  /** Keys that may lead from this screen back to the prompt. It is asked again until they do. */
  leave(screen: string, attempt: number): string[];
  /** The causes for which Nexus may rightly hold mail with the prompt on screen. A restart must lift each. */
  blocks?: RegExp[];
}

/** Sits at ada's pane, wherever a revival puts it. */
export class Person {
  constructor(private readonly world: World) {}

  screen() {
    return this.world.screen('ada');
  }

  /** Presses keys, and returns the screen once it has taken them in. */
  press(...keys: string[]) {
    return this.#press(keys, REACTION_MS);
  }

  async #press(keys: string[], timeout: number) {
    let last = await this.screen();
    let changed = false;
    await this.world.press('ada', ...keys);
    const rests = async () => {
      const [before, now] = [last, (last = await this.screen())];
      changed ||= now !== before;
      return changed && now === before;
    };
    await vi.waitUntil(rests, { timeout, interval: 80 }).catch(() => 'It need not.');
    return last;
  }

  type(text: string) {
    return this.press('-l', '--', text);
  }

  /** Waits for a view, and returns it. */
  async sees(wanted: RegExp) {
    const showing = async () => {
      const screen = await this.screen();
      if (!wanted.test(screen)) throw new Error(`${wanted} is not on the screen:\n${screen}`);
      return screen;
    };
    return vi.waitFor(showing, { timeout: 60_000, interval: 100 });
  }

  /** What the first group of a pattern matches in a list, which these keys scroll until nothing new comes. */
  async scroll(pattern: RegExp, keys: string[], patience = 3) {
    const found = new Set<string>();
    let screen = await this.screen();
    for (let stale = 0; stale < patience; screen = await this.#press(keys, SCROLL_MS)) {
      const { size } = found;
      for (const [, match] of screen.matchAll(pattern)) found.add(match!);
      stale = found.size === size ? stale + 1 : 0;
    }
    return [...found];
  }

  async make(move: Move) {
    if (/^\/./.test(move)) {
      await this.type(move);
      await this.press('Enter');
    } else for (const key of move.split(' ')) await this.press(key);
  }
}

const KEY_NAMES: Record<string, string> = {
  ctrl: 'C-',
  alt: 'M-',
  meta: 'M-',
  shift: 'S-',
  esc: 'Escape',
  escape: 'Escape',
  return: 'Enter',
  backspace: 'BSpace',
  delete: 'DC',
  pageup: 'PPage',
  pagedown: 'NPage',
  '←': 'Left',
  '→': 'Right',
  '↑': 'Up',
  '↓': 'Down',
};

/** A key as a TUI prints it, such as `ctrl + o`, by its tmux name. */
export function tmuxKey(printed: string) {
  const name = (part: string) => KEY_NAMES[part] ?? part.replace(/^\w(?=\w)/, (first) => first.toUpperCase());
  return printed
    .toLowerCase()
    .split(/\s*\+\s*(?=.)/)
    .map(name)
    .join('')
    .replace('S-Tab', 'BTab')
    .replace('S-_', '_');
}
