import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import * as z from 'zod';
import { deferred } from '../../system/deferred.js';
import { startAcp } from '../acp/bridge.js';
import type { AcpSession } from '../acp/profile.js';
import type { Bridge, BridgeContext, BridgeEvent } from '../bridge.js';
import { readInvocation, type Invocation } from './argv.js';
import { changedChoices, choicesOf } from './choices.js';
import { adapterConfig, configFlags, ownOverrides, overridesOf, serverFlags } from './overrides.js';
import { ServerBridge } from './server-bridge.js';
import { checkTools } from './tool-check.js';
import { adapterMode, readUserConfig, untrustedSettings } from './user-config.js';

/** A failure of the provider then ends a prompt in the usual way, and an error means that the prompt was refused. */
const CLIENT_META = { jetbrains: { air: { version: 1, capabilities: ['sessionFailure'] } } };
const HEARD_FROM_ADAPTER: BridgeEvent['type'][] = ['resume_failed', 'broken', 'fault', 'approval', 'approval_closed'];

/**
 * Attaches codex-acp to the agent's own app-server. The adapter opens the session and sends the prompts. What comes of
 * them is read from the server, as the adapter leaves out receipts, expired logins and the tokens of subagents.
 */
export async function startHeadless(context: BridgeContext): Promise<Bridge> {
  const invocation = readInvocation(context.argv);
  const flags = [...serverFlags(invocation.flags), ...configFlags(ownOverrides(context.mcp))];
  const bridge = await ServerBridge.start(context, flags);
  open(context, bridge, invocation).catch((error: unknown) => bridge.fail(error));
  return bridge;
}

async function open(context: BridgeContext, bridge: ServerBridge, { flags, prompt }: Invocation): Promise<void> {
  const connection = await bridge.connect({ attended: false });
  if (!connection) return;
  const { server, threads } = connection;
  const user = await readUserConfig(server, context.cwd);
  const reason = untrustedSettings(user);
  if (reason) return context.emit({ type: 'broken', reason });
  const changed = changedChoices(context);
  const kept = changed.permissions ? undefined : context.state.mode;
  const mode = z.string().catch(adapterMode(user, context.cwd)).parse(kept);

  const session = await openSession(context, bridge, {
    CODEX_CONFIG: JSON.stringify(adapterConfig([...flags.flatMap(overridesOf), ...ownOverrides(context.mcp)])),
    INITIAL_AGENT_MODE: mode,
  });
  await threads.change(async () => {
    await (session.resumed ? threads.primeResumed(session.id, session) : threads.prime(session.id));
    await threads.moveTo(session.id);
  });
  const state = { mode, choices: choicesOf(context), ...(changed.permissions && { permissions: null }) };
  context.emit({ type: 'state', state });
  const submit = (text: string): Promise<unknown> =>
    session.request('session/prompt', { prompt: [{ type: 'text', text }] });
  bridge.submit = submit;

  // As a prompt, `/plan` would toggle the mode, and the adapter would drop any text after it.
  const plans = prompt?.values[0]?.trim() === '/plan';
  if (plans) await session.request('session/set_config_option', { configId: 'collaboration_mode', value: 'plan' });
  const firstPrompt = [!plans && prompt?.values[0], context.initialPrompt].filter(Boolean).join('\n\n');
  // A slash command of the adapter's may start no turn.
  if (firstPrompt) await Promise.race([submit(firstPrompt), (await threads.first).began]);
  context.emit({ type: 'ready' });
  await checkTools(server, session.id, context);
}

/** The adapter ignores its argv, and takes every setting from its environment. */
async function openSession(
  context: BridgeContext,
  bridge: ServerBridge,
  settings: Record<string, string>,
): Promise<AcpSession> {
  const relay = join(context.scratch, 'codex');
  const command = quote([process.execPath, context.asset('codex/relay.cjs'), bridge.path]);
  writeFileSync(relay, `#!/bin/sh\nNODE_EXTRA_CA_CERTS= exec ${command}\n`, { mode: 0o700 });
  // Otherwise every turn costs one more model request, for a suggestion that nobody sees.
  const env = { ...settings, CODEX_PATH: relay, CODEX_ACP_PROMPT_SUGGESTIONS: 'false' };
  const opened = deferred<AcpSession>();
  bridge.other = await startAcp(
    {
      ...context,
      initialPrompt: null,
      emit: (event) => {
        if (event.type === 'exited') void bridge.endWith(event.exit);
        else if (HEARD_FROM_ADAPTER.includes(event.type)) context.emit(event);
      },
      runPiped: async (adapter) => {
        const child = await context.runPiped(adapter);
        context.emit({ type: 'pid', pid: child.pid });
        return child;
      },
    },
    {
      command: { program: context.adapter ?? 'codex-acp', args: [], env },
      clientMeta: CLIENT_META,
      // Given through ACP, its tools would need approval.
      bringsMcp: true,
      // They are read from the server.
      past: () => Promise.resolve([]),
      configure: (session) => Promise.resolve(opened.resolve(session)),
    },
  );
  return opened.promise;
}
