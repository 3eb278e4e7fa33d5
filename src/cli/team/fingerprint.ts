// An agent keeps a fingerprint of the entry that it was launched from, by which `up` sees a change.
import { createHash } from 'node:crypto';
import type { Params } from '../../protocol/daemon-api.js';

type Launch = Params<'launch'>;

/** It depends on what is given, not on its order, so a new launch option changes no fingerprint. */
export function fingerprint(launch: Launch): string {
  const sorted = (_: string, value: unknown): unknown =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return `2-${hash(JSON.stringify(launch, sorted))}`;
}

/**
 * As the first release made it, which its agents still hold. The order of the keys counts, and there a `tmux = true`
 * at the top of the file beat an agent's own backend.
 */
export function firstFingerprint(launch: Launch, tmuxSwitch: boolean): string {
  const { name, harness, project, role, permissions, argv, cwd, initialPrompt, mode, placement, acceptFrom } = launch;
  const { copy, setup, branch } = launch.worktree ?? {};
  return hash(
    JSON.stringify({
      name,
      harness,
      project,
      role,
      permissions,
      argv,
      cwd,
      env: Object.fromEntries(Object.entries(launch.env ?? {}).sort()),
      initialPrompt,
      mode,
      backend: tmuxSwitch ? 'tmux' : launch.backend,
      placement,
      worktree: launch.worktree && { copy, setup, branch },
      acceptFrom,
    }),
  );
}

function hash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}
