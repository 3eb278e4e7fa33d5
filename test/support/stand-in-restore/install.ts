import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import type { World } from '../world.js';

export interface SavedPane {
  session: string;
  window: string;
  pane: string;
  name: string;
  directory: string;
  /** Printed in the pane before its shell starts. */
  text?: string;
  /** Typed at its prompt. */
  command?: string;
}

const FORMAT = '#{session_name}\t#{window_index}\t#{pane_index}\t#{window_name}\t#{pane_current_path}';

/** A plugin that saves and restores the sessions of the world's tmux. */
export function installRestorer(world: World) {
  const file = world.write('restorer/saved.json', '[]');
  const script = fileURLToPath(import.meta.resolve('./restore.mjs'));
  const program = world.program('restore-sessions', `exec node '${script}' '${file}'`);
  return {
    /** For a line of tmux.conf. */
    program,
    async save(edit = (panes: SavedPane[]) => panes) {
      const panes = (await world.tmux('list-panes', '-a', '-F', FORMAT)).split('\n').map((line) => {
        const [session, window, pane, name, directory] = line.split('\t');
        return { session, window, pane, name, directory } as SavedPane;
      });
      world.write(file, JSON.stringify(edit(panes)));
    },
    /** As at the press of its key. It starts a server if none runs. */
    async restore() {
      await world.run(program, []);
    },
    async hasRestored() {
      await expect.poll(() => world.tmux('show-options', '-gqv', '@restored')).toBe('yes');
    },
  };
}
