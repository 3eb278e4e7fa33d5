// Git lives for milliseconds, too short to be found in a process table. So a wrapper on the PATH, git's own hooks and
// the check look for a trap. One that finds it set stops, and the trap's new name tells the driver its pid.
import { readdirSync, rmSync, watch, type FSWatcher } from 'node:fs';
import { join } from 'node:path';
import type { World } from '../../support/world.js';

/** What Nexus runs git for, by the first pattern that its arguments match. */
const GITS = {
  landing: `*' --ff-only '*`,
  commit: `*' commit '*`,
  merge: `*' merge '*`,
  worktree: `*' worktree add '*|*' worktree remove '*`,
  write: `*' add '*|*' checkout '*|*' update-ref '*|*' update-index '*|*' branch -D '*`,
  other: '*',
};
const HOOKS = ['reference-transaction', 'post-index-change'];

type GitKind = keyof typeof GITS;
/** `start` is before git runs. `hook` is where it has written an index, or holds or has changed a ref. */
export type Trap = `${GitKind}.${'start' | 'hook'}` | 'check';

/** A line of shell, which signals only that shell. Of two processes that find the trap at once, only one can move it. */
export function spring({ root }: World, trap: string) {
  const set = `'${root}'/traps/${trap}`;
  return `test -e ${set} && mv ${set} '${root}'/caught/${trap}@$$ 2>/dev/null && kill -STOP $$`;
}

export class Traps {
  readonly #caught: string;
  readonly #watcher: FSWatcher;

  constructor(
    private readonly world: World,
    realGit: string,
    private readonly onCatch: (trap: Trap, pid: number) => void,
  ) {
    world.directory('traps');
    this.#caught = world.directory('caught');
    const cases = Object.entries(GITS).map(([kind, pattern]) => `${pattern}) export CHAOS_GIT=${kind};;`);
    world.program(
      'git',
      `case " $* " in\n${cases.join('\n')}\nesac\n${spring(world, '$CHAOS_GIT.start')}\nexec '${realGit}' "$@"`,
    );
    const hook = `#!/bin/sh\n${spring(world, '$CHAOS_GIT.hook')}\nexit 0\n`;
    for (const name of HOOKS) world.write(join(world.project, '.git/hooks', name), hook, 0o700);
    this.#watcher = watch(this.#caught, () => this.#collect());
  }

  set(trap: Trap) {
    this.world.write(`traps/${trap}`, '');
  }

  close() {
    rmSync(join(this.world.root, 'traps'), { recursive: true, force: true });
    this.#watcher.close();
    this.#collect();
  }

  #collect() {
    for (const name of readdirSync(this.#caught)) {
      rmSync(join(this.#caught, name));
      const [trap, pid] = name.split('@');
      this.onCatch(trap as Trap, Number(pid));
    }
  }
}
