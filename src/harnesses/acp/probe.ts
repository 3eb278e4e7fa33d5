import { execa } from 'execa';
import { isDisconnect, messageOf, NexusError } from '../../protocol/errors.js';
import { untilToolsRead } from '../../store/tools-read.js';
import { unlessAborted, within } from '../../system/deferred.js';
import { identify } from '../../system/processes.js';
import { sweep } from '../../system/sweep.js';
import { printable } from '../../text/strings.js';
import { linePeer, type Peer } from '../../transport/rpc.js';
import type { BridgeContext } from '../bridge.js';
import { causeOf, needsLogin } from './errors.js';
import { explainLogin, initialize, mcpServersFor, requestNewSession, type AcpAbilities } from './handshake.js';
import { optionsIn, setOptions, type OfferedOption } from './options.js';
import type { AcpProfile } from './profile.js';

const HANDSHAKE_MS = 60_000;
/** Many agents start their MCP servers in the background, after the session has opened. */
const TOOLS_MS = 8000;
const STDERR_LENGTH = 2000;

export interface Probed {
  abilities: AcpAbilities;
  /** As they stand once the profile's own are set. */
  options: OfferedOption[];
  /** Why those could not be set. */
  optionsFault: string | null;
  toolsRead: boolean;
}

interface Trial extends Pick<BridgeContext, 'cwd' | 'env' | 'mcp'> {
  awaitsTools: boolean;
  signal?: AbortSignal;
}

/** Runs an agent as a launch would, up to its first prompt. A failure comes with its stderr. */
export async function probeAcp(profile: AcpProfile, trial: Trial): Promise<Probed> {
  const { program, args, env } = profile.command;
  const marker = { NEXUS_PROBE: String(process.pid) };
  const agent = execa(program, args, {
    cwd: trial.cwd,
    env: { ...trial.env, ...env, ...marker },
    extendEnv: false,
    reject: false,
    buffer: { stdout: false },
  });
  const root = identify(agent.pid ?? 0);
  const peer = linePeer(agent.stdout, agent.stdin);
  const over = new AbortController();
  const probe = async (): Promise<Probed | undefined> => {
    const opened = await within(HANDSHAKE_MS, open(peer, profile, trial));
    if (!opened) return undefined;
    const toolsRead = trial.awaitsTools && (await within(TOOLS_MS, untilToolsRead(trial.mcp.env, over.signal)));
    return { ...opened, toolsRead: toolsRead ?? false };
  };
  const [outcome] = await Promise.allSettled([unlessAborted(probe(), trial.signal)]);
  over.abort();
  await sweep(root ? [root] : [], `NEXUS_PROBE=${marker.NEXUS_PROBE}`);
  trial.signal?.throwIfAborted();
  if (outcome.status === 'fulfilled' && outcome.value) return outcome.value;

  const { stderr, exitCode } = await agent;
  // A Ctrl-C at the terminal ends the agent too, which may be heard of first.
  trial.signal?.throwIfAborted();
  const failure: unknown =
    outcome.status === 'rejected' ? outcome.reason : `it was silent for ${HANDSHAKE_MS / 1000} s`;
  const why = isDisconnect(failure)
    ? `it ended${exitCode === undefined ? '' : ` with code ${exitCode}`}`
    : causeOf(failure);
  const hasAnswered = outcome.status === 'rejected' && !isDisconnect(failure);
  const advice = hasAnswered ? '' : ' Check that the arguments make it speak ACP.';
  // A stack trace would bury the instructions for a login.
  const isLogin = failure instanceof Error && needsLogin(failure.cause);
  const said = stderr.trim() && !isLogin ? ` Its stderr:\n${stderr.slice(-STDERR_LENGTH)}` : advice;
  throw new NexusError('launch_failed', printable(`The ACP handshake with ${program} failed: ${why}.${said}`));
}

async function open(peer: Peer, profile: AcpProfile, { cwd, mcp }: Trial): Promise<Omit<Probed, 'toolsRead'>> {
  const abilities = await initialize(peer, profile);
  const opened = await requestNewSession(peer, { cwd, mcpServers: mcpServersFor(mcp, profile) }).catch(
    (error: unknown) => explainLogin(error, abilities),
  );
  const { sessionId } = opened;
  const offered = optionsIn(opened);
  const request = (method: string, more: object): Promise<unknown> => peer.request(method, { sessionId, ...more });
  try {
    return { abilities, options: await setOptions({ request }, offered, profile.options ?? {}), optionsFault: null };
  } catch (error) {
    if (isDisconnect(error)) throw error;
    return { abilities, options: offered, optionsFault: messageOf(error) };
  }
}
