// Where the web page may add a task. It has no shell, so it gets no say in the place or the variables.
import { existsSync } from 'node:fs';
import { NexusError } from '../../protocol/errors.js';
import type { Checkout } from '../../protocol/task.js';
import { realPath } from '../../system/paths.js';
import type { Environment } from '../../system/programs.js';
import { notForThePage } from '../callers/page-limits.js';
import type { Daemon } from '../daemon.js';
import type { Shell } from '../environment/shell.js';
import { teamDirectory } from './origins.js';

/** The one that the caller runs in, then those where tasks have been added, the latest first. */
export function checkoutsOf({ tasks: { origins, board } }: Daemon, { cwd }: Pick<Shell, 'cwd'>): Checkout[] {
  const own = (cwd && teamDirectory(realPath(cwd))) || [];
  const known = [...board.file.origins.keys()].reverse();
  return [...new Set([own, known].flat())].filter(existsSync).flatMap((directory) => {
    try {
      const harness = origins.teamAt({ directory })?.work?.harness;
      return harness ? { directory, harness } : [];
    } catch (error) {
      if (error instanceof NexusError) return [];
      throw error;
    }
  });
}

/** Those that the last task there was added with. For the first, those of the shell that started the server there. */
export async function variablesForPage(daemon: Daemon, server: Shell, directory: string): Promise<Environment> {
  const { origins, board } = daemon.tasks;
  if (board.file.origins.has(directory)) return origins.variablesOf({ origin: directory });
  if (checkoutsOf(daemon, server).some((each) => each.directory === directory)) return server.env;
  throw notForThePage('add the first task of a checkout that it was not started in');
}
