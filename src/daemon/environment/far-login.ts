// The environment of the user that another machine has logged in as.
import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { distPath } from '../../install/build.js';
import { commandsOfCopy } from '../../install/copy.js';
import type { Environment } from '../../system/programs.js';
import { askLoginShell } from './login-shell.js';

/** `given` came with the login. A container has variables that no start-up file sets, and directories that one drops. */
export async function afterLogin(given: Environment): Promise<Environment> {
  const found = await askLoginShell(given, given.HOME && existsSync(given.HOME) ? given.HOME : '/');
  const paths = [commandsOfCopy(distPath('..')), found.PATH, given.PATH].flatMap(
    (each) => each?.split(delimiter) ?? [],
  );
  return { ...given, ...found, PATH: [...new Set(paths)].join(delimiter) };
}
