import { isatty } from 'node:tty';
import { launch as launchAgent } from '../client/launching.js';
import type { Params, Attachable } from '../protocol/daemon-api.js';
import { deferred, within } from '../system/deferred.js';
import { plain } from '../text/paint.js';
import { agentLine } from '../ui/agents.js';
import { attachTo } from './attach.js';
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
  const { nexus, out } = context;
  const terminal = terminalSize();
  const started = deferred<Attachable>();
  const launched = launchAgent(
    nexus.calls,
    { ...request, terminal },
    { onProgress: (text) => out.note(text), onHost: started.resolve },
  );
  const slowStart = setTimeout(() => out.note(SLOW_START), SLOW_START_MS);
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
  if (agent.state === 'waiting' && !place) out.note(agentLine(agent, plain));
  out.print(agent, ({ name, sessionId }) => `${name ?? 'unnamed'}:${sessionId}`);
}

/** Undefined unless standard input is a terminal. */
export function terminalSize(): Params<'launch'>['terminal'] {
  return isatty(0) ? { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 } : undefined;
}
