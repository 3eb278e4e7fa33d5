// A thread keeps its model and permissions through a resume. That is right until the agent's own settings change.
import * as z from 'zod';
import type { JsonObject } from '../../protocol/agent.js';
import type { BridgeContext } from '../bridge.js';
import type { AppServer } from './app-server.js';
import { readInvocation } from './argv.js';
import { isPermission, overridesOf } from './overrides.js';
import { permissionsIn, type Permissions } from './permissions.js';

const MODEL_KEYS = ['model', 'model_provider', 'model_reasoning_effort'];

const choices = z.object({ model: z.string(), permissions: z.string() });
const newThread = z.looseObject({
  thread: z.object({ id: z.string() }),
  model: z.string(),
  modelProvider: z.string(),
});

type Launch = Pick<BridgeContext, 'argv' | 'cwd' | 'state' | 'forkOf'>;

/** What decides each of them, in a form to store and compare. Codex trusts one directory and not another. */
export function choicesOf({ argv, cwd }: Pick<Launch, 'argv' | 'cwd'>): z.infer<typeof choices> {
  const { flags } = readInvocation(argv);
  return {
    model: JSON.stringify(flags.flatMap(overridesOf).filter(([key]) => MODEL_KEYS.includes(key))),
    permissions: JSON.stringify([cwd, ...flags.filter(isPermission).flatMap(({ words }) => words)]),
  };
}

/** Which of them the thread must not keep. A thread that is new to the agent keeps both, unless it is a branch. */
export function changedChoices(launch: Launch): Record<keyof z.infer<typeof choices>, boolean> {
  const now = choicesOf(launch);
  const hasRun = launch.state.primer !== undefined;
  const before = choices.safeParse(launch.state.choices).data ?? (hasRun || launch.forkOf ? undefined : now);
  return { model: before?.model !== now.model, permissions: before?.permissions !== now.permissions };
}

/** What a new thread would get. Only Codex knows what its settings come to, so it starts one that is never stored. */
export async function readDefaults(server: AppServer): Promise<{ model: JsonObject; permissions: Permissions }> {
  const params = { ephemeral: true, config: { 'mcp_servers.nexus.enabled': false } };
  const reply = newThread.parse(await server.request('thread/start', params));
  await server.tryRequest('thread/unsubscribe', { threadId: reply.thread.id });
  return { model: { model: reply.model, modelProvider: reply.modelProvider }, permissions: permissionsIn(reply) };
}
