// Every worktree of a home: those of its agents, and those that outlived theirs.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { paths } from '../../install/home.js';
import { NexusError } from '../../protocol/errors.js';
import { labelOf } from '../../protocol/names.js';
import { storedWorktree, type Descriptor, type KeptWorktree, type Party } from '../../protocol/stored.js';
import { KeptWorktrees } from '../../store/kept-worktrees.js';
import { isWithin, realPath } from '../../system/paths.js';
import { pathNow, pointerIn } from './site.js';

export interface Holding extends KeptWorktree {
  agent: Party | null;
}

export function holdingOf(data: Readonly<Descriptor>): Holding | undefined {
  const { worktree, launch, shellEnv, shellNames, sessionId } = data;
  const agent = { id: sessionId, label: labelOf(data) };
  return worktree ? { worktree, ready: !launch?.worktree, shellEnv, shellNames, agent } : undefined;
}

export class Holdings {
  readonly #kept: KeptWorktrees;
  /** Those that are being removed, by path. */
  readonly #going = new Map<string, { branch: string; done: Promise<unknown> }>();

  constructor(
    readonly home: string,
    readonly agents: () => Readonly<Descriptor>[],
  ) {
    this.#kept = new KeptWorktrees(home);
  }

  all(): Holding[] {
    const directory = paths.worktrees(this.home);
    const folders = existsSync(directory) ? readdirSync(directory).map((name) => join(directory, name)) : [];
    const kept = this.#kept.all.map((each) => ({
      ...each,
      worktree: { ...each.worktree, path: pathNow(this.home, each.worktree.path) },
      agent: null,
    }));
    const found = new Map<string, Holding>();
    for (const holding of [...this.agents().flatMap((data) => holdingOf(data) ?? []), ...kept]) {
      const name = basename(holding.worktree.path);
      if (!found.has(name)) found.set(name, holding);
    }
    const others = folders.filter((path) => !found.has(basename(path)) && existsSync(join(path, '.git')));
    return [...found.values(), ...others.map(unrecorded)];
  }

  keep({ agent, ...kept }: Holding): void {
    this.#kept.save([...this.#keptBut(kept.worktree.path), kept]);
  }

  forget(path: string): void {
    const rest = this.#keptBut(path);
    if (rest.length < this.#kept.all.length) this.#kept.save(rest);
  }

  /** Nobody may move into a worktree while `remove` runs, and a second removal waits for the first. */
  async whileGoing<T>({ worktree: { path, branch } }: Holding, remove: () => Promise<T>): Promise<T> {
    while (this.#going.has(path)) await this.#going.get(path)?.done;
    const removal = remove().finally(() => this.#going.delete(path));
    this.#going.set(path, { branch, done: Promise.allSettled([removal]) });
    return removal;
  }

  async untilSettled(branch: string): Promise<void> {
    await Promise.all([...this.#going.values()].filter((each) => each.branch === branch).map(({ done }) => done));
  }

  checkNotGoing(directory: string): void {
    const path = [...this.#going.keys()].find(
      (each) => isWithin(each, directory) || isWithin(realPath(each), realPath(directory)),
    );
    if (path) throw new NexusError('not_possible', `The worktree ${path} is being removed. Try again after that.`);
  }

  #keptBut(path: string): KeptWorktree[] {
    return this.#kept.all.filter(({ worktree }) => basename(worktree.path) !== basename(path));
  }
}

/** The first release kept no note of a worktree once its agent had gone. */
export function unrecorded(path: string): Holding {
  const gitDirectory = pointerIn(join(path, '.git')) ?? join(path, '.git');
  const head = existsSync(join(gitDirectory, 'HEAD')) ? readFileSync(join(gitDirectory, 'HEAD'), 'utf8') : '';
  const branch = /^ref: refs\/heads\/(.+)/.exec(head)?.[1] ?? 'HEAD';
  const repository = dirname(dirname(gitDirectory)).replace(/\/\.git$/, '');
  const worktree = storedWorktree.parse({ path, branch, repository, ownBranch: branch.startsWith('nexus/') });
  return { worktree, ready: true, shellEnv: {}, shellNames: null, agent: null };
}
