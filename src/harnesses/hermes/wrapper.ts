import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { makePrivateDirectory } from '../../install/home.js';
import { shellWords } from '../../system/shell-word.js';
import type { BridgeContext, Command } from '../bridge.js';

/**
 * Our own start of Hermes would go round a profile's wrapper, which may be a sandbox. So the wrapper runs, and finds
 * that start on its PATH under the name of Hermes. One that looks elsewhere gets the plain server.
 */
export function throughWrapper(
  { scratch, env }: BridgeContext,
  plain: Command,
  ours: Required<Omit<Command, 'cwd'>>,
): Command {
  const directory = makePrivateDirectory(join(scratch, 'bin'));
  const entry = shellWords([directory + delimiter]);
  const { NEXUS_HERMES_LAUNCH = '', ...exported } = ours.env;
  const variables = { ...exported, HERMES_ENVIRONMENT_HINT: env.HERMES_ENVIRONMENT_HINT ?? '' };
  const settings = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  const script = [
    '#!/bin/sh',
    `entry=${entry}`,
    'case $PATH in *"$entry"*) PATH=${PATH%%"$entry"*}${PATH#*"$entry"} ;; esac',
    'case " $* " in *" acp "*) ;; *) exec hermes "$@" ;; esac',
    `exec ${shellWords(['/usr/bin/env', ...settings, ours.program, ...ours.args])} "$@"`,
  ];
  writeFileSync(join(directory, 'hermes'), `${script.join('\n')}\n`, { mode: 0o700 });
  return { ...plain, env: { ...plain.env, NEXUS_HERMES_LAUNCH, PATH: directory + delimiter + (env.PATH ?? '') } };
}
