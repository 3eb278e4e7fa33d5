// What a launch on another machine makes of its directory and its placement.
import { relative, resolve } from 'node:path';
import { isFar, THIS_MACHINE } from '../protocol/address.js';
import type { LaunchChoices } from '../protocol/launch-options.js';
import { realPath } from '../system/paths.js';

/** The machine that `on` names. Undefined for this one. */
export function machineOf({ on }: Pick<LaunchChoices, 'on'>): string | undefined {
  return on?.toLowerCase() === THIS_MACHINE ? undefined : on?.toLowerCase();
}

/**
 * `cwd` is as the user wrote it, since it is a path over there. It starts from the counterpart of `here`: the same path
 * under that home, or outside the home the very same path.
 */
export function onMachine<Choices extends LaunchChoices>(
  choices: Choices,
  cwd: string | undefined,
  here: () => string,
  home = process.env.HOME,
): Choices & { cwd: string } {
  const isAnchored = cwd !== undefined && /^[~/]/.test(cwd);
  const rest = cwd === undefined || cwd === '.' ? [] : [cwd];
  return {
    ...choices,
    cwd: isAnchored ? cwd : [counterpartOf(here(), home), ...rest].join('/'),
    // A placement is that of the local view, but it asks for a TUI all the same.
    mode: choices.mode ?? (choices.placement && 'headed'),
  };
}

/** The `cwd` of a fork or a change, read as that of a launch on the agent's machine is. */
export function directoryFor(agent: string, cwd: string | undefined, home: string | undefined): string | undefined {
  return cwd && (isFar(agent) ? onMachine({}, cwd, () => process.cwd(), home).cwd : resolve(cwd));
}

export function counterpartOf(directory: string, home: string | undefined): string {
  // Either may be spelt through a symbolic link.
  const paths = home ? [relative(home, directory), relative(realPath(home), realPath(directory))] : [];
  const rest = paths.find((path) => path !== '..' && !path.startsWith('../'));
  return rest === undefined ? directory : `~${rest && '/'}${rest}`;
}
