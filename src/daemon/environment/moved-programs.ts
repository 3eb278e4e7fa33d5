// Finds a program again that has left an agent's PATH, as when a version manager moves on.
import { existsSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { isWithin, realPath } from '../../system/paths.js';
import { findProgram, type Environment } from '../../system/programs.js';
import { askLoginShell } from './login-shell.js';
import type { Launched } from './recall.js';
import { projectAround, standingOf, type Shell } from './shell.js';

export class ProgramFinder {
  #login?: Promise<Environment>;

  constructor(
    private readonly launched: Launched,
    private readonly shell: Shell | undefined,
  ) {}

  /** The environment with the program's directory first on its PATH. Undefined if it is nowhere. */
  async withProgram(program: string, env: Environment): Promise<Environment | undefined> {
    const { shellEnv, cwd } = this.launched;
    if (program.includes('/')) return undefined;
    const found =
      this.#inShell(program) ??
      findProgram(program, shellEnv) ??
      findProgram(program, await (this.#login ??= askLoginShell(shellEnv, existsSync(cwd) ? cwd : '/')));
    return found ? { ...env, PATH: [dirname(found), env.PATH].filter(Boolean).join(delimiter) } : undefined;
  }

  /** Any shell may say where a program is, unless it is another project's own copy. */
  #inShell(program: string): string | undefined {
    const { shell, launched } = this;
    const found = shell && findProgram(program, shell.env);
    if (!found || !shell.cwd || standingOf(shell, launched) !== 'elsewhere') return found;
    const project = projectAround(realPath(shell.cwd), realPath(shell.env.HOME ?? '/'));
    return project && isWithin(project, realPath(dirname(found))) ? undefined : found;
  }
}
