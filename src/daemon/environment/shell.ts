// Whether a person's shell belongs to an agent's project, as its working directory tells.
import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Descriptor } from '../../protocol/stored.js';
import { isWithin, realPath } from '../../system/paths.js';
import type { Environment } from '../../system/programs.js';

/** A person's shell, as one of their commands showed it. */
export interface Shell {
  env: Environment;
  cwd?: string;
  /** The person is on another machine, and this is their login here. */
  isLogin?: boolean;
  /** The command is `restore`, which calls no agent to where the person sits. */
  isRestoring?: boolean;
}

export type Whereabouts = Pick<Descriptor, 'cwd' | 'worktree'>;

type Standing = 'project' | 'home' | 'elsewhere';

/** A directory with one of these has variables of its own. */
const PROJECT_MARKS = ['.git', '.envrc', '.env', 'nexus.toml', 'mise.toml', '.mise.toml'];

/** `home` is the user's home directory, which is no project's. */
export function standingOf(shell: Shell, agent: Whereabouts): Standing {
  return isBehindDirenv(shell) ? 'elsewhere' : placeOf(shell, agent);
}

/** Its standing by its directory alone. */
export function placeOf({ env, cwd }: Shell, agent: Whereabouts): Standing {
  if (cwd === undefined) return 'elsewhere';
  const [here, home] = [realPath(cwd), realPath(env.HOME ?? '/')];
  if ([agent.cwd, originOf(agent)].some((directory) => sharesProject(here, realPath(directory), home)))
    return 'project';
  return here === home ? 'home' : 'elsewhere';
}

/** For an agent in a worktree, the same directory in the checkout that it was launched from. */
export function originOf({ cwd, worktree }: Whereabouts): string {
  return worktree ? join(worktree.repository, relative(worktree.path, cwd)) : cwd;
}

/** The nearest directory at or above this one that is marked as a project. */
export function projectAround(directory: string, home: string): string | undefined {
  return upTo(directory, home).find(isMarked);
}

/** direnv switches at the next prompt, so in `cd shop && nexus …` a shell still has the last project's variables. */
function isBehindDirenv({ env, cwd }: Shell): boolean {
  if (!env.DIRENV_DIR || cwd === undefined) return false;
  const [loaded, here] = [realPath(env.DIRENV_DIR.replace(/^-/, '')), realPath(cwd)];
  return !isWithin(loaded, here) || upTo(here, loaded).some((each) => existsSync(join(each, '.envrc')));
}

function sharesProject(here: string, directory: string, home: string): boolean {
  if (here === directory) return true;
  const above = upTo(directory, home);
  // An agent in the home directory would otherwise share a project with every shell.
  const root =
    above.find((each) => existsSync(join(each, '.git'))) ??
    above.find((each) => existsSync(join(each, 'nexus.toml'))) ??
    above[0];
  return root !== undefined && isWithin(root, here) && !upTo(here, directory).some(isMarked);
}

/** A directory and those above it, short of any that holds `limit`. */
function upTo(directory: string, limit: string): string[] {
  return isWithin(directory, limit) || directory === '/' ? [] : [directory, ...upTo(dirname(directory), limit)];
}

function isMarked(directory: string): boolean {
  return PROJECT_MARKS.some((mark) => existsSync(join(directory, mark)));
}
