import { expect, vi } from 'vitest';
import type { Stage } from './stage.js';

/** A person at ada's TUI: in her pane, or in a terminal that is attached to her raw PTY. */
export async function sitAtTerminal(stage: Stage) {
  const { world } = stage;
  const attach = ['new-session', '-d', '-P', '-F', '#{pane_id}', '-x', '120', '-y', '40', 'nexus attach ada'];
  return sitAt(stage, (await world.show('ada')).tmux?.pane ?? (await world.tmux(...attach)));
}

export function sitAt({ world, pair }: Stage, pane: string) {
  const screen = () => world.tmux('capture-pane', '-p', '-J', '-t', pane);
  const press = (...keys: string[]) => world.tmux('send-keys', '-t', pane, ...keys);
  const sees = (wanted: string | RegExp) => expect.poll(screen, { interval: 250 }).toMatch(wanted);

  async function type(text: string) {
    await sees(pair.rig.tui.ready);
    await typeAhead(text);
  }

  /** Types a line, even during a turn. */
  async function typeAhead(text: string) {
    const isEmpty = async () => pair.rig.tui.emptyPrompt?.test(await screen()) ?? true;
    if (!(await isEmpty())) await insist(['C-u'], isEmpty);
    await press('-l', text);
    await sees(text);
  }

  /** Presses keys until they take effect: a TUI may ignore early ones, or take Enter for a completion. */
  async function insist(keys: string[], done: () => Promise<boolean>) {
    const attempt = async () => {
      await press(...keys);
      await vi.waitUntil(done, { timeout: 10_000, interval: 250 });
    };
    await vi.waitFor(attempt, { timeout: 120_000 });
  }

  /** Detaches from a raw PTY. Nobody was attached to her pane. */
  async function leave() {
    if (pair.backend === 'pty') await world.tmux('kill-pane', '-t', pane);
  }

  return { screen, press, sees, type, typeAhead, insist, leave };
}
