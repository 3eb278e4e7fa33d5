import * as z from 'zod';
import { currentBuild } from '../../install/build.js';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import { RemoteError, type Peer } from '../../transport/rpc.js';
import type { BridgeContext } from '../bridge.js';
import { maybe } from '../shared/lenient.js';
import { needsLogin } from './errors.js';
import type { AcpProfile, OpenSession } from './profile.js';

const ACP_VERSION = 1;
/** What an agent sends only to a client that asks for it. */
const EXTRAS = { session: { compaction: {}, configOptions: { boolean: {} } } };

const greeting = z.object({
  protocolVersion: z.literal(ACP_VERSION).optional(),
  agentInfo: maybe(z.object({ name: z.string(), version: z.string().optional() })),
  agentCapabilities: z
    .object({
      loadSession: z.boolean().nullish(),
      sessionCapabilities: jsonObject.nullish(),
    })
    .catch({}),
  authMethods: z.array(z.object({ name: z.string() })).catch([]),
});

const newSession = z.looseObject({ sessionId: z.string() });

export interface AcpAbilities {
  agent: string | null;
  canResume: boolean;
  canLoad: boolean;
  canFork: boolean;
  takesSystemPrompt: boolean;
  logins: string[];
}

export async function initialize(
  peer: Peer,
  { clientMeta, forms, extras }: Pick<AcpProfile, 'clientMeta' | 'forms' | 'extras'> = {},
): Promise<AcpAbilities> {
  const { data } = greeting.safeParse(
    await peer.request('initialize', {
      protocolVersion: ACP_VERSION,
      clientCapabilities: { _meta: clientMeta, ...(forms && { elicitation: { form: {} } }), ...(extras && EXTRAS) },
      clientInfo: { name: 'nexus', version: currentBuild().version },
    }),
  );
  if (!data) throw new Error(`it does not speak version ${ACP_VERSION} of ACP`);
  return {
    agent: data.agentInfo ? `${data.agentInfo.name} ${data.agentInfo.version ?? ''}`.trim() : null,
    canResume: Boolean(data.agentCapabilities.sessionCapabilities?.resume),
    canLoad: Boolean(data.agentCapabilities.loadSession),
    canFork: Boolean(data.agentCapabilities.sessionCapabilities?.fork),
    takesSystemPrompt: Boolean(data.agentCapabilities.sessionCapabilities?.systemPrompt),
    logins: data.authMethods.map(({ name }) => name),
  };
}

/** Opens the stored conversation where the agent can, else a branch of `forkOf`, else a new one. */
export async function openSession(peer: Peer, context: BridgeContext, profile: AcpProfile): Promise<OpenSession> {
  const abilities = await initialize(peer, profile);
  const place = {
    cwd: profile.command.cwd ?? context.cwd,
    mcpServers: mcpServersFor(context.mcp, profile),
    _meta: profile.sessionMeta,
  };
  const { primer } = profile;
  const instructed = primer !== undefined && abilities.takesSystemPrompt;
  const params = {
    ...place,
    ...(instructed && { systemPrompt: { mode: 'append', content: [{ type: 'text', text: primer }] } }),
  };
  const session = (id: string, opened: JsonObject, resumed: boolean): OpenSession => ({
    id,
    opened,
    resumed,
    instructed,
    canReopen: abilities.canLoad || (abilities.canResume && !profile.alwaysLoad),
    request: (method, more) => peer.request(method, { sessionId: id, ...more }),
  });

  // Only a load replays the earlier turns, which the record of a revived agent has already.
  const replays = abilities.canLoad && !profile.past;

  try {
    if (context.resumeId) {
      const how = replays && !context.revival ? { ...profile, alwaysLoad: true } : profile;
      const reply = await reopen(peer, { ...params, sessionId: context.resumeId }, abilities, how);
      if (reply) return session(context.resumeId, reply, true);
    }
    if (context.forkOf) {
      const branch = await fork(peer, { ...place, sessionId: context.forkOf }, abilities);
      const { sessionId } = branch;
      const loaded =
        replays && (await reopen(peer, { ...params, sessionId }, abilities, { ...profile, alwaysLoad: true }));
      return { ...session(sessionId, loaded || branch, true), forked: true, instructed: instructed && Boolean(loaded) };
    }
    const opened = newSession.safeParse(await peer.request('session/new', params));
    if (!opened.success) throw new Error('its answer to session/new holds no sessionId');
    // Only now: an agent that can open no session at all has not lost the stored one.
    if (context.resumeId) context.emit({ type: 'resume_failed' });
    return session(opened.data.sessionId, opened.data, false);
  } catch (error) {
    return explainLogin(error, abilities);
  }
}

/** Throws the error again, with what to do if it asks for a login. Nexus never logs in by itself. */
export function explainLogin(error: unknown, { logins }: AcpAbilities): never {
  if (!needsLogin(error)) throw error;
  const ways = logins.length > 0 ? ` (${logins.join(', ')})` : '';
  throw new Error(`it needs a login${ways}. Log in with its own CLI, then try again`, { cause: error });
}

async function fork(peer: Peer, params: JsonObject, { canFork }: AcpAbilities): Promise<z.infer<typeof newSession>> {
  if (!canFork) throw new Error('it does not offer session/fork, so it cannot branch a conversation');
  const { data } = newSession.safeParse(await peer.request('session/fork', params));
  if (!data?.sessionId) throw new Error(`it found no conversation ${String(params.sessionId)} to fork`);
  return data;
}

async function reopen(
  peer: Peer,
  params: JsonObject,
  { canResume, canLoad }: AcpAbilities,
  { alwaysLoad, isLoaded = () => true }: AcpProfile,
): Promise<JsonObject | undefined> {
  const resumes = canResume && !alwaysLoad;
  if (!resumes && !canLoad) return undefined;
  try {
    const reply = jsonObject.catch({}).parse(await peer.request(resumes ? 'session/resume' : 'session/load', params));
    return isLoaded(reply) ? reply : undefined;
  } catch (error) {
    // Agents have no common error for a conversation that is gone.
    if (error instanceof RemoteError && !needsLogin(error)) return undefined;
    throw error;
  }
}

export function mcpServersFor({ program, args, env }: BridgeContext['mcp'], { bringsMcp }: AcpProfile): JsonObject[] {
  const variables = Object.entries(env).map(([name, value]) => ({ name, value }));
  return bringsMcp ? [] : [{ name: 'nexus', command: program, args, env: variables }];
}
