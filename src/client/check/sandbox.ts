// A home and a daemon of the check's own. The user's get no agent, mail, usage or alert, and the model reaches no peer.
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { makePrivateDirectory, paths } from '../../install/home.js';
import { openScratchHome } from '../../install/scratch-home.js';
import { pick } from '../../system/environment.js';
import { Calls } from '../calls.js';
import type { Subject } from './subject.js';

const CLOSE_MS = 10_000;
const OF_THE_CALLER = /^(NEXUS_(TOKEN|SESSION_ID|RUNTIME|DUTIES)|TMUX(_PANE)?)$/;

export interface Sandbox {
  calls: Calls;
  /** An empty directory. */
  work: string;
  close(agent: string): Promise<void>;
}

export function openSandbox(usersHome: string, { harness, manifest, env }: Subject): Sandbox {
  const { home, remove } = openScratchHome('nexus-check-');
  // Its paths are absolute by now, so it means the same from here.
  writeFileSync(join(makePrivateDirectory(paths.manifests(home)), `${harness.id}.toml`), stringify(manifest));
  symlinkSync(paths.adapters(usersHome), paths.adapters(home));
  const calls = new Calls({ home, env: { ...pick(env, (name) => !OF_THE_CALLER.test(name)), NEXUS_HOME: home } });
  return {
    calls,
    work: makePrivateDirectory(join(home, 'work')),
    async close(agent) {
      // The harness gets its time to end. The daemon, and whatever else is left, is then killed.
      await Promise.allSettled([
        calls.follow('remove', { agent, force: true }, { signal: AbortSignal.timeout(CLOSE_MS) }),
      ]);
      remove();
    },
  };
}
