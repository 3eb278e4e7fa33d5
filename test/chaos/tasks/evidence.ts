// Reads what git, the authors and the check have to say once the run is over.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { World } from '../../support/world.js';
import type { Project } from './project.js';

/** A line of the authors' log. */
type Entry = { pid: number; agent: string } & (
  | { event: 'start' }
  /** `missing` are the jobs before it whose work it did not find. */
  | { event: 'turn'; n: number; missing: number[] }
  | { event: 'submitted'; n: number; notes: string[]; commit: string }
  | { event: 'refused'; n: number; answer: string }
);

export interface Evidence {
  log: Entry[];
  checks: { outcome: string; tree: string }[];
  /** Each commit that main has been at since the run began. */
  tips: { commit: string; tree: string }[];
  /** Main's commits since then, each with the task in its trailer and the files that it changes. */
  history: { commit: string; task: string; paths: string[] }[];
  /** The lines of each file on main. */
  files: Record<string, string[]>;
  /** The commits that some ref leads to. */
  reachable: string[];
  /** What `git status` lists in the checkout, and the locks in its repository. */
  dirt: string[];
}

export async function gather(world: World, { git }: Project, start: string): Promise<Evidence> {
  const linesOf = (name: string) => {
    const file = join(world.home, name);
    return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  };
  const words = (lines: string[]) => lines.map((line) => line.split(' ') as [string, string]);
  const reflog = words(await git('log', '-g', '--format=%H %T', 'main')).map(([commit, tree]) => ({ commit, tree }));
  const format = '--format=@%H %(trailers:key=Nexus-Task,valueonly)';
  const log = await git('log', format, '--name-only', '--no-renames', `${start}..main`);
  const files: Evidence['files'] = {};
  for (const line of await git('grep', '-z', '', 'main')) {
    const [path = '', text = ''] = line.slice('main:'.length).split('\0');
    (files[path] ??= []).push(text);
  }
  const inRepository = readdirSync(join(world.project, '.git'), { recursive: true, encoding: 'utf8' });
  // A lock of a ref or a worktree that only Nexus uses is in nobody's way.
  const locks = inRepository.filter((path) => path.endsWith('.lock') && !/^worktrees\/|\/nexus\//.test(path));
  return {
    log: linesOf('authors.jsonl').map((line) => JSON.parse(line) as Entry),
    checks: words(linesOf('checks')).map(([outcome, tree]) => ({ outcome, tree })),
    tips: reflog.slice(
      0,
      reflog.findLastIndex(({ commit }) => commit === start),
    ),
    history: `\n${log.join('\n')}`
      .split('\n@')
      .slice(1)
      .map((entry) => {
        const [commit = '', task = '', ...paths] = entry.split(/[ \n]/);
        return { commit, task, paths };
      }),
    files,
    reachable: await git('rev-list', '--glob=refs/*'),
    dirt: [...(await git('status', '--porcelain')), ...locks],
  };
}
