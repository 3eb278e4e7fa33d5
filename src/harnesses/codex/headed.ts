import { deferred, within } from '../../system/deferred.js';
import type { Bridge, BridgeContext, Child } from '../bridge.js';
import type { AppServer } from './app-server.js';
import { choicesOf } from './choices.js';
import { planLaunch, type HeadedLaunch } from './launch.js';
import { watchLogin } from './login.js';
import { ServerBridge } from './server-bridge.js';
import { checkTools } from './tool-check.js';
import { TuiThreads } from './tui-threads.js';

/** A TUI at a dialog gives no sign, and neither does an old one. */
const ATTACH_MS = 5000;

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
  if (context.formerly && threads.current && (await endsAtOnce(tui, server))) return;

  const turns = await threads.first;
  context.emit({ type: 'state', state: { choices: choicesOf(context), mode: null } });
  if (launch.firstInput.length > 0) await turns.start(launch.firstInput);
  context.emit({ type: 'ready' });
  await checkTools(server, turns.threadId, context);
}

/** A thread that the bridge has loaded works with no TUI, so it does not prove that the TUI takes its new arguments. */
async function endsAtOnce(tui: Child, server: AppServer): Promise<boolean> {
  const hasEnded = deferred<boolean>();
  void tui.exited.then(() => hasEnded.resolve(true));
  // Each client that resumes a thread has its goal announced.
  server.listen(({ method }) => method.startsWith('thread/goal/') && hasEnded.resolve(false));
  return (await within(ATTACH_MS, hasEnded.promise)) ?? false;
}

/** Loads the agent's thread, if it has one, and returns the arguments for the TUI. */
async function prepareThread(context: BridgeContext, shown: TuiThreads, launch: HeadedLaunch): Promise<string[]> {
  const threadId = await shown.load(launch.resumeSettings);
  if (threadId) return ['resume', threadId, ...launch.resumeArgs];
  if (context.resumeId) context.emit({ type: 'resume_failed' });
  return launch.freshArgs;
}
