import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { NexusError } from '../../protocol/errors.js';
import type { BridgeContext } from '../bridge.js';
import { choicesIn } from './argv.js';

const OTHER_BACKEND = /^\s*(?:export\s+)?(HERMES_PYTHON(?=\s*=)|HERMES_TUI_GATEWAY_URL(?=\s*=\s*["']?\w))/m;

/** Hermes's .env overrides the environment. With either of these in it, the TUI would never start our backend. */
export function refuseOtherBackend({ argv, env }: Pick<BridgeContext, 'argv' | 'env'>): void {
  const root = env.HERMES_HOME || join(env.HOME ?? homedir(), '.hermes');
  const profile = choicesIn(argv).profile ?? read(join(root, 'active_profile')).trim();
  const file = join(profile && profile !== 'default' ? join(root, 'profiles', profile) : root, '.env');
  const name = OTHER_BACKEND.exec(read(file))?.[1];
  if (!name) return;
  throw new NexusError(
    'launch_failed',
    `${name} in ${file} would keep Nexus from reaching the TUI. Take it out of that file, or launch with --headless.`,
  );
}

function read(file: string): string {
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}
