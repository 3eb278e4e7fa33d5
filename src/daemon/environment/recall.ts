// The environment for something that is started again. Nothing in it comes from another project's shell.
import { existsSync } from 'node:fs';
import type { Descriptor } from '../../protocol/stored.js';
import { pick } from '../../system/environment.js';
import type { Environment } from '../../system/programs.js';
import { askDirenv, askLoginShell, loginBasics } from './login-shell.js';
import { originOf, placeOf, standingOf, type Shell, type Whereabouts } from './shell.js';
import { missingFrom, withoutMarkers } from './variables.js';

export type Launched = Whereabouts & Pick<Descriptor, 'shellEnv' | 'shellNames'>;

export interface Sources {
  /** What it last ran with, if that is still in memory. */
  remembered?: Environment;
  /** That of the person whose command this is. */
  shell?: Shell;
  /** Variables that it must not gain, since they would lead it to other conversations. */
  configVariables?: string[];
  onNotice?: (text: string) => void;
}

/** Each variable that it had comes from the first that has it: memory, the disk, the person's shell, a login shell. */
export async function recallEnvironment(
  launched: Launched,
  { remembered, shell, configVariables = [], onNotice }: Sources,
): Promise<Environment> {
  const { shellEnv: stored, shellNames: names, cwd } = launched;
  if (remembered && missingFrom(remembered, names).length === 0) return remembered;
  // The first release kept no names.
  const had = (env: Environment): Environment =>
    pick(withoutMarkers(env), (name) => names?.includes(name) ?? !configVariables.includes(name));
  const lent = shell && mayLend(shell, launched) ? had(shell.env) : {};
  const over = (found: Environment): Environment => ({ ...loginBasics(), ...found, ...stored, ...remembered });

  const isWhole = names !== null && missingFrom(over(lent), names).length === 0;
  const found = isWhole ? lent : { ...had(await askLoginShell(stored, existsSync(cwd) ? cwd : '/')), ...lent };
  if (!names?.includes('DIRENV_DIR') || 'DIRENV_DIR' in found) return over(found);
  const { env, failed } = await askDirenv({ ...loginBasics(), ...found, ...stored }, originOf(launched));
  if (failed) onNotice?.(direnvFailed(originOf(launched)));
  return over({ ...found, ...had(env) });
}

export function mayLend(shell: Shell, launched: Launched): boolean {
  const standing = standingOf(shell, launched);
  return standing === 'project' || (standing === 'home' && launched.shellNames !== null);
}

/** A shell taken afresh, but for where the harness keeps its conversations. Undefined unless it is of the project. */
export async function afresh(
  launched: Launched,
  { shell, configVariables = [], onNotice }: Sources,
): Promise<Environment | undefined> {
  const isConfig = (name: string): boolean => configVariables.includes(name);
  const taken = (env: Environment): Environment => ({
    ...pick(withoutMarkers(env), (name) => !isConfig(name)),
    ...pick(launched.shellEnv, isConfig),
  });
  if (shell?.isLogin) {
    const login = taken(shell.env);
    // One that was launched from a shell with more variables than a login has would lose them.
    return isOfLogin(launched, login) ? login : undefined;
  }
  if (!shell?.cwd || placeOf(shell, launched) !== 'project') return undefined;
  const usesDirenv = 'DIRENV_DIR' in shell.env || launched.shellNames?.includes('DIRENV_DIR');
  const { env, failed } = usesDirenv ? await askDirenv(shell.env, shell.cwd) : { env: shell.env, failed: false };
  if (standingOf({ ...shell, env }, launched) !== 'project') return undefined;
  if (failed) onNotice?.(direnvFailed(shell.cwd));
  return taken(env);
}

function isOfLogin({ shellNames }: Launched, login: Environment): boolean {
  return shellNames !== null && !shellNames.includes('DIRENV_DIR') && missingFrom(login, shellNames).length === 0;
}

function direnvFailed(directory: string): string {
  return `direnv did not load ${directory}, so variables that it sets may have other values. Fix that, as with "direnv allow", then restart the agent there.`;
}
