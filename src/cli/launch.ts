import { isatty } from 'node:tty';
import { machineOf } from '../client/far-launch.js';
import { launch as launchAgent, type StartWatch } from '../client/launching.js';
import { addressOn } from '../protocol/address.js';
import type { Agent } from '../protocol/agent.js';
import type { Params, Attachable } from '../protocol/daemon-api.js';
import { messageOf } from '../protocol/errors.js';
import { labelOf } from '../protocol/names.js';
import { deferred, within } from '../system/deferred.js';
import { plain } from '../text/paint.js';
import { agentLine } from '../ui/agents.js';
import { attachTo, attachToFar } from './attach.js';
import type { CommandContext } from './context.js';

/** Long enough for a harness that exits at once to do so, which is better reported than attached to. */
const SETTLE_MS = 700;
const SLOW_START_MS = 10_000;
const SLOW_START =
  'Still starting. Ctrl-C ends only the wait; "nexus members" shows how it goes, and "nexus rm" ends it.';

/** Launches an agent, and attaches to it if it is headed, there is a terminal and that is wanted. */
export async function launch(
  context: CommandContext,
  request: Params<'launch'>,
  { detach }: { detach: boolean },
): Promise<void> {
  const far = machineOf(request) === undefined ? undefined : await import('./far/launch.js');
  far?.checkPlacement(request);
  const start = (watch: StartWatch): Promise<Agent> =>
    launchAgent(context.nexus.calls, { ...request, terminal: terminalSize() }, watch).catch((error: unknown) =>
      Promise.reject((far?.withTildeHint(error, request) ?? error) as Error),
    );
  await followStart(context, start, { detach, placement: request.placement, slowNote: SLOW_START });
}

/** Tells how a new agent's start goes, shows its terminal if that is wanted, and prints the agent. */
export async function followStart(
  context: CommandContext,
  start: (watch: StartWatch) => Promise<Agent>,
  { detach, placement, slowNote }: { detach: boolean; placement: Params<'launch'>['placement']; slowNote: string },
): Promise<void> {
  const { out } = context;
  const terminal = terminalSize();
  const started = deferred<Attachable>();
  const launched = start({ onProgress: (text) => out.note(text), onHost: started.resolve });
  const slowStart = setTimeout(() => out.note(slowNote), SLOW_START_MS);
  const attachable = terminal && !detach ? [started.promise] : [];
  const place = await Promise.race([...attachable, launched.then(() => undefined)]).finally(() =>
    clearTimeout(slowStart),
  );
  if (place) {
    await within(SETTLE_MS, launched);
    // If the attach fails because the harness has ended, that end is the thing to report.
    await attachTo(place).catch((error: unknown) => launched.then(() => Promise.reject(error as Error)));
  }
  const agent = await launched;
  const goesThere = agent.machine !== null && agent.mode === 'headed' && attachable.length > 0;
  if (agent.machine !== null) await showFar(context, agent, placement, goesThere);
  if (agent.state === 'waiting' && !place && !goesThere) out.note(agentLine(agent, plain));
  out.print(agent, ({ name, machine, sessionId }) => `${addressOn(machine, name ?? 'unnamed')}:${sessionId}`);
}

/** The agent runs whatever becomes of its view, so a fault in that is only told. */
export async function showFar(
  context: CommandContext,
  agent: Agent,
  placement: Params<'launch'>['placement'],
  goesThere = false,
): Promise<void> {
  try {
    if (placement) await (await import('./far/attach.js')).placeView(context, agent, placement);
    if (goesThere) await attachToFar(context, agent);
  } catch (error) {
    context.out.note(`${labelOf(agent)} runs, but is not shown here. ${messageOf(error)}`);
  }
}

/** Undefined unless standard input is a terminal. */
export function terminalSize(): Params<'launch'>['terminal'] {
  return isatty(0) ? { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 } : undefined;
}
