import { setTimeout as delay } from 'node:timers/promises';
import * as z from 'zod';
import { currentBuild } from '../../install/build.js';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import { sentence } from '../../text/words.js';
import { RemoteError, type Peer } from '../../transport/rpc.js';
import type { BridgeContext } from '../bridge.js';
import { maybe } from '../shared/lenient.js';
import { causeOf, CODES, needsLogin } from './errors.js';
import { isGone, isPassing } from './gone.js';
import { loginAdvice, loginMethods, type LoginMethod } from './login.js';
import type { AcpProfile, OpenSession } from './profile.js';
import { fieldsOf } from './tool-content.js';

const ACP_VERSION = 1;
const FORK_TRIES = 16;
const FORK_PAUSE_MS = 500;
/** What an agent sends only to a client that asks for it. */
const EXTRAS = { session: { compaction: {}, notices: {}, configOptions: { boolean: {} } }, auth: { terminal: true } };

const greeting = z.object({
  protocolVersion: z.literal(ACP_VERSION).optional(),
  agentInfo: maybe(z.object({ name: z.string(), version: z.string().optional() })),
  agentCapabilities: z
    .object({
      loadSession: z.boolean().nullish(),
      sessionCapabilities: jsonObject.nullish(),
    })
    .catch({}),
  authMethods: loginMethods,
});

const newSession = z.looseObject({ sessionId: z.string() });

export interface AcpAbilities {
  agent: string | null;
  canResume: boolean;
  canLoad: boolean;
  canFork: boolean;
  takesSystemPrompt: boolean;
  canList: boolean;
  canClose: boolean;
  logins: string[];
  /** The same in full, and the words that a terminal login adds its own to. */
  login: { methods: LoginMethod[]; invocation?: string[] };
}

export async function initialize(
  peer: Peer,
  { clientMeta, forms, extras, invocation }: Pick<AcpProfile, 'clientMeta' | 'forms' | 'extras' | 'invocation'> = {},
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
    canList: Boolean(data.agentCapabilities.sessionCapabilities?.list),
    canClose: Boolean(data.agentCapabilities.sessionCapabilities?.close),
    logins: data.authMethods.map(({ name }) => name),
    login: { methods: data.authMethods, invocation },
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
  const session = (id: string, opened: JsonObject, resumed: boolean, loaded = false): OpenSession => ({
    id,
    opened,
    resumed,
    instructed,
    loaded,
    abilities,
    canReopen: abilities.canLoad || (abilities.canResume && !profile.alwaysLoad),
    request: (method, more) => peer.request(method, { sessionId: id, ...more }),
  });

  // Only a load replays the earlier turns, which the record of a revived agent has already.
  const replays = abilities.canLoad && !profile.past;

  try {
    if (context.resumeId) {
      const sessionId = context.resumeId;
      const how = replays && !context.revival ? { ...profile, alwaysLoad: true } : profile;
      const found = await reopen(peer, { ...params, sessionId }, abilities, how).catch((error: unknown) =>
        unlessGone(error, sessionId, context, abilities.canList ? peer : undefined),
      );
      if (found) return session(sessionId, found.reply, true, found.loaded);
    }
    if (context.forkOf) {
      const branch = await fork(peer, { ...place, sessionId: context.forkOf }, abilities);
      const { sessionId } = branch;
      // Some agents give a branch no MCP servers until it is opened anew.
      const closed =
        replays &&
        abilities.canClose &&
        (await peer.request('session/close', { sessionId }).then(() => true, unlessRefused));
      // Unless it was closed, a load only brings its earlier turns.
      const found = replays
        ? await reopen(peer, { ...params, sessionId }, abilities, { ...profile, alwaysLoad: true }).catch(
            closed ? undefined : unlessRefused,
          )
        : undefined;
      const loaded = found !== undefined;
      return {
        ...session(sessionId, { ...branch, ...found?.reply }, true, loaded),
        forked: true,
        instructed: instructed && loaded,
      };
    }
    const opened = await requestNewSession(peer, params);
    // Only now: an agent that can open no session at all has not lost the stored one.
    if (context.resumeId) context.emit({ type: 'resume_failed' });
    return session(opened.sessionId, opened, false);
  } catch (error) {
    return explainLogin(error, abilities);
  }
}

export async function requestNewSession(peer: Peer, params: JsonObject): Promise<z.infer<typeof newSession>> {
  const { data } = newSession.safeParse(await peer.request('session/new', params));
  if (!data) throw new Error('its answer to session/new holds no sessionId');
  return data;
}

/** Throws the error again, with the agent's own instructions if it asks for a login. */
export function explainLogin(error: unknown, { login }: AcpAbilities): never {
  if (!needsLogin(error)) throw error;
  throw new Error(`it ${loginAdvice(error, login.methods, login.invocation)}`, { cause: error });
}

async function fork(peer: Peer, params: JsonObject, { canFork }: AcpAbilities): Promise<z.infer<typeof newSession>> {
  if (!canFork) throw new Error('it does not offer session/fork, so it cannot branch a conversation');
  const { data } = newSession.safeParse(await requestFork(peer, params));
  if (!data?.sessionId) throw new Error(`it found no conversation ${String(params.sessionId)} to fork`);
  return data;
}

/** The parent's process may keep its conversation locked for some seconds after a turn. */
async function requestFork(peer: Peer, params: JsonObject): Promise<unknown> {
  for (let tries = 1; ; tries++) {
    try {
      return await peer.request('session/fork', params);
    } catch (error) {
      if (tries === FORK_TRIES || !isPassing(error)) throw error;
      await delay(FORK_PAUSE_MS);
    }
  }
}

/** Undefined if the agent has no way to, or says without an error that it has no such session. */
async function reopen(
  peer: Peer,
  params: JsonObject,
  { canResume, canLoad }: AcpAbilities,
  { alwaysLoad, isLoaded = () => true }: AcpProfile,
): Promise<{ reply: JsonObject; loaded: boolean } | undefined> {
  const methods = [...(canResume && !alwaysLoad ? ['session/resume'] : []), ...(canLoad ? ['session/load'] : [])];
  for (const method of methods) {
    try {
      const reply = fieldsOf(await peer.request(method, params));
      return isLoaded(reply) ? { reply, loaded: method === 'session/load' } : undefined;
    } catch (error) {
      if (!(error instanceof RemoteError && error.code === CODES.methodNotFound)) throw error;
    }
  }
  return undefined;
}

/** Lets a fresh conversation start only if nothing is lost by it. */
async function unlessGone(
  error: unknown,
  id: string,
  { hadTurn, forkOf, revival, name, sessionId }: BridgeContext,
  lister: Peer | undefined,
): Promise<undefined> {
  if (!(error instanceof RemoteError) || needsLogin(error)) throw error;
  // A branch that has had no turn can be made again.
  if (!hadTurn || forkOf || (await isGone(error, id, lister))) return undefined;
  const wayOut = revival
    ? `The conversation is kept, so try again. To give it up, run "nexus restart --fresh ${name ?? sessionId}"`
    : 'Try again, or launch it without that conversation';
  throw new Error(`it could not open the conversation ${id}: ${sentence(causeOf(error))} ${wayOut}`, { cause: error });
}

function unlessRefused(error: unknown): undefined {
  if (!(error instanceof RemoteError) || needsLogin(error)) throw error;
}

export function mcpServersFor({ program, args, env }: BridgeContext['mcp'], profile: AcpProfile): JsonObject[] {
  const variables = Object.entries(env).map(([name, value]) => ({ name, value }));
  // Some agents cache a server's tools by its command line, and not all of ours have the same. The server ignores this.
  const run = profile.extras && env.NEXUS_RUNTIME ? [env.NEXUS_RUNTIME] : [];
  return profile.bringsMcp ? [] : [{ name: 'nexus', command: program, args: [...args, ...run], env: variables }];
}
