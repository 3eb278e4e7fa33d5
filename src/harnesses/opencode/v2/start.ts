import type { AgentMode } from '../../../protocol/agent.js';
import { messageOf, NexusError } from '../../../protocol/errors.js';
import { within } from '../../../system/deferred.js';
import type { Bridge, BridgeContext, Child } from '../../bridge.js';
import { readFlags, type Flags } from './argv.js';
import { ServerBridge } from './bridge.js';
import { serverConfig } from './config.js';
import { openConversation } from './conversation.js';
import { Place } from './place.js';
import { startServer, type Server } from './server.js';

/** An exit closes the event stream too, and is the better explanation. */
const EXIT_MS = 2000;

export async function start(context: BridgeContext, mode: AgentMode): Promise<Bridge> {
  const flags = readFlags(context.argv);
  const headed = mode === 'headed';
  const server = await startServer(context, { args: flags.serverArgv, env: serverConfig(context, flags) });
  if (!('api' in server)) throw new NexusError('launch_failed', `Its server did not start. ${server.output.trim()}`);
  if (flags.leftOut.length > 0) {
    context.emit({ type: 'notice', text: `It runs on OpenCode 2 now, without "${flags.leftOut.join(' ')}".` });
  }

  const { api } = server;
  const place = new Place(api, context, flags, headed);
  const bridge = new ServerBridge(api, context, place);
  place.move(await openConversation(api, context, flags));
  if (place.conversation) bridge.checkHistory(place.conversation);
  place.onMove = () => bridge.checkSetup();
  context.emit({ type: 'state', state: { generation: 2 } });
  const { closed } = await api.subscribe((event) => bridge.onEvent(event));
  const tui = await place.screen?.start(api, place.conversation, flags.tuiArgv);

  void watch(context, server, closed, tui);
  becomeReady(context, bridge, place, flags).catch(async (error: unknown) => {
    if (!(await within(EXIT_MS, server.exited))) context.emit({ type: 'broken', reason: messageOf(error) });
  });
  return bridge;
}

async function becomeReady(context: BridgeContext, bridge: ServerBridge, place: Place, flags: Flags): Promise<void> {
  await Promise.all([bridge.setup.check(), place.screen?.opened]);
  for (const prompt of [flags.prompt, context.initialPrompt]) {
    if (!prompt) continue;
    await bridge.submit(prompt);
    await bridge.started.promise;
  }
  context.emit({ type: 'ready' });
}

/** The agent ends with its TUI or its server, so that a revival mends the loss of either. */
async function watch(context: BridgeContext, server: Server, closed: Promise<void>, tui?: Child): Promise<void> {
  const serverEnded = closed.then(() => within(EXIT_MS, server.exited));
  const exit = await Promise.race([serverEnded, tui?.exited ?? serverEnded]);
  context.emit(exit ? { type: 'exited', exit } : { type: 'broken', reason: 'It closed its event stream.' });
}
