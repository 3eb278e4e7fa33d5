import { execa } from 'execa';
import { isDisconnect, NexusError } from '../../protocol/errors.js';
import { within } from '../../system/deferred.js';
import { identify } from '../../system/processes.js';
import { sweep } from '../../system/sweep.js';
import { printable } from '../../text/strings.js';
import { linePeer } from '../../transport/rpc.js';
import type { Command } from '../bridge.js';
import { causeOf } from './errors.js';
import { explainLogin, initialize, type AcpAbilities } from './handshake.js';

const HANDSHAKE_MS = 60_000;
const STDERR_LENGTH = 2000;

/** Runs an agent just long enough to shake hands and open a session. A failure comes with its stderr. */
export async function probeAcp({ program, args, cwd, env }: Required<Command>): Promise<AcpAbilities> {
  const marker = { NEXUS_PROBE: String(process.pid) };
  const agent = execa(program, args, {
    cwd,
    env: { ...env, ...marker },
    extendEnv: false,
    reject: false,
    buffer: { stdout: false },
  });
  const root = identify(agent.pid ?? 0);
  const peer = linePeer(agent.stdout, agent.stdin);
  const handshake = initialize(peer).then(async (abilities) => {
    await peer
      .request('session/new', { cwd, mcpServers: [] })
      .catch((error: unknown) => explainLogin(error, abilities));
    return abilities;
  });
  const [outcome] = await Promise.allSettled([within(HANDSHAKE_MS, handshake)]);
  await sweep(root ? [root] : [], `NEXUS_PROBE=${marker.NEXUS_PROBE}`);
  if (outcome.status === 'fulfilled' && outcome.value) return outcome.value;

  const { stderr, exitCode } = await agent;
  const failure: unknown =
    outcome.status === 'rejected' ? outcome.reason : `it was silent for ${HANDSHAKE_MS / 1000} s`;
  const why = isDisconnect(failure)
    ? `it ended${exitCode === undefined ? '' : ` with code ${exitCode}`}`
    : causeOf(failure);
  const said = stderr.trim()
    ? ` Its stderr:\n${printable(stderr.slice(-STDERR_LENGTH))}`
    : ' Check that the arguments make it speak ACP.';
  throw new NexusError('launch_failed', `The ACP handshake with ${program} failed: ${why}.${said}`);
}
