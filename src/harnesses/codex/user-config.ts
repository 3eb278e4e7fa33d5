import { readdirSync } from 'node:fs';
import * as z from 'zod';
import { isWithin } from '../../system/paths.js';
import { text } from '../shared/lenient.js';
import type { AppServer } from './app-server.js';
import { worktreeAround } from './worktree.js';

const userConfig = z.object({
  config: z.object({
    sandbox_mode: text,
    approval_policy: text,
    approvals_reviewer: text,
    default_permissions: text,
    projects: z.record(z.string(), z.object({ trust_level: text })).catch({}),
  }),
  layers: z.array(z.object({ name: z.object({ dotCodexFolder: text }), disabledReason: text })),
});

export type UserConfig = z.infer<typeof userConfig>;

/** Asks Codex itself what the user's settings and flags come to in the agent's directory. */
export async function readUserConfig(server: AppServer, cwd: string): Promise<UserConfig> {
  return userConfig.parse(await server.request('config/read', { cwd, includeLayers: true }));
}

/** The adapter marks the directory as trusted, which would load settings that Codex itself holds back. */
export function untrustedSettings({ layers }: UserConfig): string | undefined {
  const heldBack = layers.flatMap(({ name, disabledReason }) => (disabledReason && name.dotCodexFolder) || []);
  // Codex's own sandbox can leave an empty one behind.
  const folder = heldBack.find((path) => readdirSync(path).length > 0);
  return (
    folder &&
    `Headless Codex would load the settings and hooks in ${folder}, which you have not trusted. ` +
      'Run codex there and trust the folder, or launch with --tui.'
  );
}

/** The adapter's mode that is nearest to the user's settings, and no looser. Its own default approves by itself. */
export function adapterMode({ config }: UserConfig, cwd: string): string {
  const profile = config.default_permissions;
  if (profile && !profile.startsWith(':') && !config.sandbox_mode) return `permission-profile:${profile}`;
  const sandbox = config.sandbox_mode ?? profile?.slice(1) ?? (isTrusted(config, cwd) ? 'workspace' : 'read-only');
  if (sandbox === 'read-only' || config.approval_policy === 'untrusted') return 'read-only';
  if (sandbox === 'danger-full-access' && config.approval_policy === 'never') return 'agent-full-access';
  return config.approvals_reviewer === 'auto_review' ? 'agent' : 'workspace-write';
}

/** The nearest entry decides. As in Codex, a worktree that has none of its own takes that of its main checkout. */
function isTrusted({ projects }: UserConfig['config'], cwd: string): boolean {
  const around = Object.keys(projects).filter((path) => `${cwd}/`.startsWith(`${path}/`));
  const nearest = around.sort().at(-1) ?? '';
  const worktree = worktreeAround(cwd);
  const inherited = worktree && !isWithin(worktree.root, nearest) ? projects[worktree.main] : undefined;
  return (inherited ?? projects[nearest])?.trust_level === 'trusted';
}
