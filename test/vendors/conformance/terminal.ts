import { expect } from 'vitest';
import type { Stage } from './stage.js';

/** A person at ada's TUI: in her pane, or in a terminal that is attached to her raw PTY. */
export async function sitAtTerminal({ world, pair }: Stage) {
  const attach = ['new-session', '-d', '-P', '-F', '#{pane_id}', '-x', '120', '-y', '40', 'nexus attach ada'];
  const pane = (await world.show('ada')).tmux?.pane ?? (await world.tmux(...attach));
  const screen = () => world.tmux('capture-pane', '-p', '-J', '-t', pane);
  const press = (...keys: string[]) => world.tmux('send-keys', '-t', pane, ...keys);
  const sees = (wanted: string | RegExp) => expect.poll(screen, { interval: 250 }).toMatch(wanted);

  async function type(text: string) {
    await sees(pair.rig.tui.ready);
    await press('-l', text);
    await sees(text);
  }

  /** Presses keys until they have their effect. A TUI may take an early Enter for part of a paste, or for a completion. */
  async function insist(keys: string[], done: () => boolean | Promise<boolean>) {
    const attempt = async () => {
      if (await done()) return true;
      await press(...keys);
      return false;
    };
    await expect.poll(attempt, { interval: 2000 }).toBe(true);
  }

  return { screen, press, sees, type, insist };
}
