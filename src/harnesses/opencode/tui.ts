import { messageOf, NexusError } from '../../protocol/errors.js';
import { within } from '../../system/deferred.js';
import type { BridgeContext, Child } from '../bridge.js';
import { readFlags } from './argv.js';
import { agentConfig, pluginConfig } from './config.js';
import { eventTypes } from './events.js';
import type { PluginLink } from './plugin-link.js';
import { lostRace } from './races.js';

const LAST_EVENTS_MS = 1000;

const NO_SUCH_SESSION = /Session not found|Invalid session ID/;

/** Starts the TUI with the plugin, again if a start fails in a way that can be mended, and reports its exit. */
export async function startTui(context: BridgeContext, plugin: PluginLink): Promise<void> {
  if (/^(1|true)$/i.test(context.env.OPENCODE_PURE ?? '')) {
    throw new NexusError('launch_failed', 'OPENCODE_PURE keeps OpenCode from loading the Nexus plugin. Unset it.');
  }
  const env = {
    ...agentConfig(context),
    ...pluginConfig(context, context.asset('opencode/plugin.mjs'), { socket: plugin.socket, events: eventTypes() }),
  };
  await plugin.open();

  const run = (resumeId: string | null): Promise<Child> => {
    const args = resumeId ? ['--session', resumeId, ...context.argv] : context.argv;
    return context.runInTerminal({ program: context.program, args, env });
  };
  // At a launch, the argv names the conversation itself.
  const resumeId = readFlags(context.argv).picks ? null : context.resumeId;

  async function watch(child: Child, resumed: string | null, runs: number): Promise<void> {
    const exit = await child.exited;
    await within(LAST_EVENTS_MS, plugin.drained);
    const isGone = resumed !== null && NO_SUCH_SESSION.test(exit.output);
    if (plugin.hasLoaded || (!isGone && !lostRace(exit, runs))) return context.emit({ type: 'exited', exit });
    if (isGone) context.emit({ type: 'resume_failed' });
    const next = isGone ? null : resumed;
    return watch(await run(next), next, runs + 1);
  }

  watch(await run(resumeId), resumeId, 1).catch((error: unknown) =>
    context.emit({ type: 'broken', reason: messageOf(error) }),
  );
}
