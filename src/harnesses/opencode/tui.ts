import { messageOf, NexusError } from '../../protocol/errors.js';
import { deferred, within } from '../../system/deferred.js';
import type { Peer } from '../../transport/rpc.js';
import { listen } from '../../transport/sockets.js';
import type { BridgeContext, Child, Exit } from '../bridge.js';
import { harnessPeer } from '../shared/peer.js';
import { agentConfig, pluginConfig } from './config.js';
import { eventTypes } from './events.js';
import { lostRace } from './races.js';

/** Without a network, OpenCode may wait 80 s for the dependencies of the user's plugins. */
const PLUGIN_WAIT_MS = 180_000;
/** The plugin is unloaded first when the TUI quits. */
const EXIT_WAIT_MS = 30_000;

const NO_SUCH_SESSION = /Session not found|Invalid session ID/;

/** Starts the TUI, and hands over the link to its plugin. Returns what stops the listening. */
export async function startTui(context: BridgeContext, onLink: (plugin: Peer) => void): Promise<() => void> {
  if (/^(1|true)$/i.test(context.env.OPENCODE_PURE ?? '')) {
    throw new NexusError('launch_failed', 'OPENCODE_PURE keeps OpenCode from loading the Nexus plugin. Unset it.');
  }
  const socket = context.socketPath('plugin');
  const env = {
    ...agentConfig(context),
    ...pluginConfig(context, context.asset('opencode/plugin.mjs'), { socket, events: eventTypes() }),
  };
  const linked = deferred<Peer>();
  const server = await listen(socket, (connection) => {
    server.close();
    const plugin = harnessPeer(context, connection, connection);
    onLink(plugin);
    linked.resolve(plugin);
  });

  const run = (resumeId: string | null): Promise<Child> => {
    const args = resumeId ? ['--session', resumeId, ...context.argv] : context.argv;
    return context.runInTerminal({ program: context.program, args, env });
  };
  const resumeId = context.revival ? context.resumeId : null;

  async function watch(child: Child, resumed: string | null, runs: number): Promise<void> {
    const first = await within(PLUGIN_WAIT_MS, Promise.race([linked.promise, child.exited]));
    if (!first) throw new Error('It did not load the Nexus plugin. Check that "nexus" is on in its list of plugins.');
    if (!('output' in first)) return context.emit({ type: 'exited', exit: await exitOf(child, first) });
    const isGone = resumed !== null && NO_SUCH_SESSION.test(first.output);
    if (!isGone && !lostRace(first, runs)) return context.emit({ type: 'exited', exit: first });
    if (isGone) context.emit({ type: 'resume_failed' });
    const next = isGone ? null : resumed;
    return watch(await run(next), next, runs + 1);
  }

  watch(await run(resumeId), resumeId, 1).catch((error: unknown) =>
    context.emit({ type: 'broken', reason: messageOf(error) }),
  );
  return () => server.close();
}

/** Waits for the link to close first, so that the last events come before the exit. */
async function exitOf(child: Child, plugin: Peer): Promise<Exit> {
  await Promise.race([plugin.closed, child.exited]);
  const [exit, fault] = await Promise.all([within(EXIT_WAIT_MS, child.exited), within(1000, plugin.closed)]);
  if (exit) return exit;
  throw fault ?? new Error('The Nexus plugin was turned off. Turn "nexus" on again in its list of plugins.');
}
