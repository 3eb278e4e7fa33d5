import * as z from 'zod';
import { messageOf, NexusError } from '../../protocol/errors.js';
import { within } from '../../system/deferred.js';
import type { BridgeContext } from '../bridge.js';
import { text } from '../shared/lenient.js';
import { overPipes } from './app-server.js';

const LAST_OUTPUT_MS = 1000;

const userConfig = z.object({
  config: z.object({
    developer_instructions: text,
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
export async function readUserConfig(context: BridgeContext, flags: string[]): Promise<UserConfig> {
  const child = await context.runPiped({ program: context.program, args: ['app-server', ...flags] });
  const server = overPipes(child);
  try {
    await server.initialize();
    return userConfig.parse(await server.request('config/read', { cwd: context.cwd, includeLayers: true }));
  } catch (error) {
    const cause = (await within(LAST_OUTPUT_MS, child.exited))?.output || messageOf(error);
    throw new NexusError('launch_failed', `Codex could not read its settings. Fix them, then try again.\n${cause}`);
  } finally {
    child.stdin.end();
  }
}

/** The adapter marks the directory as trusted, which would load settings that Codex itself holds back. */
export function requireTrust({ layers }: UserConfig): void {
  const folder = layers.find(({ name, disabledReason }) => name.dotCodexFolder && disabledReason)?.name.dotCodexFolder;
  if (!folder) return;
  throw new NexusError(
    'launch_failed',
    `Headless Codex would load the settings and hooks in ${folder}, which you have not trusted. ` +
      'Run codex there and trust the folder, or launch with --tui.',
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

function isTrusted({ projects }: UserConfig['config'], cwd: string): boolean {
  const around = Object.keys(projects).filter((path) => `${cwd}/`.startsWith(`${path}/`));
  return projects[around.sort().at(-1) ?? '']?.trust_level === 'trusted';
}
