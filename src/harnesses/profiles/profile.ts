import { basename } from 'node:path';
import type { Manifest } from '../../protocol/manifest.js';
import { programVersion } from '../../system/programs.js';
import type { Harness, HarnessMode } from '../harness.js';
import { shareArgs } from './argv.js';
import { behindLauncher } from './launcher.js';

/** A built-in harness under another id, with the command of a manifest. */
export function profileOf(base: Harness, id: string, command: Manifest['command']): Harness {
  const { program = base.program } = command;
  const args = shareArgs(base, command);
  const profile = { ...base, id, extends: base.id, program, args };
  if (program === base.program) return profile;
  const wrap = (mode: HarnessMode): HarnessMode => ({
    ...mode,
    start: (context) => mode.start(behindLauncher(context, base.program, args.wrapper)),
  });
  const { headed, headless, next } = base;
  return {
    ...profile,
    readVersion:
      basename(program) === base.program ? base.readVersion : (path, env) => programVersion(path, env, args.wrapper),
    headed: headed && wrap(headed),
    headless: headless && wrap(headless),
    next: next && { ...next, headed: wrap(next.headed), headless: wrap(next.headless) },
  };
}
