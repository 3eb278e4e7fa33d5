import type { Bridge, BridgeContext } from '../bridge.js';
import { choicesOf } from './choices.js';
import { planLaunch, type HeadedLaunch } from './launch.js';
import { watchLogin } from './login.js';
import { ServerBridge } from './server-bridge.js';
import { checkTools } from './tool-check.js';
import { TuiThreads } from './tui-threads.js';

/** Attaches Codex's TUI to the agent's own app-server. */
export async function startHeaded(context: BridgeContext): Promise<Bridge> {
  const launch = planLaunch(context);
  const bridge = await ServerBridge.start(context, launch.serverArgs);
  open(context, bridge, launch).catch((error: unknown) => bridge.fail(error));
  return bridge;
}

async function open(context: BridgeContext, bridge: ServerBridge, launch: HeadedLaunch): Promise<void> {
  const connection = await bridge.connect({ attended: true });
  if (!connection) return;
  const { server, threads } = connection;
  const shown = new TuiThreads(server, threads, context);
  server.listen((call) => shown.see(call));

  const args = await prepareThread(context, shown, launch);
  const tui = await context.runInTerminal({
    program: context.program,
    args: ['--remote', `unix://${bridge.path}`, ...args],
  });
  void tui.exited.then((exit) => bridge.endWith(exit));
  await watchLogin(server, context);

  const turns = await threads.first;
  context.emit({ type: 'state', state: { choices: choicesOf(context), mode: null } });
  if (launch.firstInput.length > 0) await turns.start(launch.firstInput);
  context.emit({ type: 'ready' });
  await checkTools(server, turns.threadId, context);
}

/** Loads the agent's thread, if it has one, and returns the arguments for the TUI. */
async function prepareThread(context: BridgeContext, shown: TuiThreads, launch: HeadedLaunch): Promise<string[]> {
  const threadId = await shown.load(launch.resumeSettings);
  if (threadId) return ['resume', threadId, ...launch.resumeArgs];
  if (context.resumeId) context.emit({ type: 'resume_failed' });
  return launch.freshArgs;
}
