// The host process. In tmux it shares a terminal with the harness, so it never touches its own stdio.
import './no-jit.js';
import { appendFileSync } from 'node:fs';
import { backendFor } from '../backends/registry.js';
import { harnessFromManifest } from '../harnesses/manifests/harness.js';
import { builtInHarness } from '../harnesses/registry.js';
import { atVersion } from '../harnesses/versions.js';
import { PROTOCOL_VERSION, saveCodeCache } from '../install/build.js';
import { paths, runtimeSocket } from '../install/home.js';
import { messageOf, NexusError, traceOf } from '../protocol/errors.js';
import { runtimeSpec, type RuntimeSpec } from '../protocol/host-api.js';
import { labelOf } from '../protocol/names.js';
import { noteLastSignal, type LastSignal } from '../store/last-signal.js';
import { runtimeDirectory } from '../store/notes.js';
import { deferred, within } from '../system/deferred.js';
import { logLine } from '../text/log-line.js';
import { dialDaemon } from '../transport/daemon-address.js';
import { linePeer } from '../transport/rpc.js';
import { listen } from '../transport/sockets.js';
import { Host } from './host.js';
import { serveDaemon } from './serve.js';

const WARM_UP_MS = 1000;
const ASK_MS = 2000;

export function main(home: string, runtimeId: string): void {
  run(home, runtimeId).then(
    () => process.exit(0),
    (error: unknown) => {
      logFault(home, `The host ${runtimeId} failed`, error);
      process.exit(1);
    },
  );
}

/** A host has no stderr of its own, and the daemon may be gone. */
function logFault(home: string, what: string, error: unknown): void {
  try {
    appendFileSync(paths.daemonLog(home), logLine('error', `${what}: ${traceOf(error)}`) + '\n', { mode: 0o600 });
  } catch {
    // There is nowhere left to say it.
  }
}

async function run(home: string, id: string): Promise<void> {
  const starting = deferred<Host>();
  const server = await listen(runtimeSocket(home, id, 'host'), (socket) => serveDaemon(socket, starting.promise));
  process.once('exit', () => server.close());
  const spec = await askForSpec(home, id);
  const named = spec.manifest ? harnessFromManifest(spec.harness, spec.manifest) : builtInHarness(spec.harness);
  const harness = named && atVersion(named, spec.version);
  const mode = harness?.[spec.mode];
  if (!harness || !mode) throw new Error(`This build cannot run ${spec.harness} ${spec.mode}.`);

  const host = new Host({ home, id, spec }, harness, mode);
  const note = (signal: LastSignal): void => {
    try {
      noteLastSignal(runtimeDirectory(home, spec.sessionId, id), signal);
    } catch (error) {
      logFault(home, `The Nexus process of ${labelOf(spec)} did not note why it ends`, error);
    }
  };
  let looking: Promise<void> | undefined;
  process.on('SIGTERM', () => {
    void host.end({ cause: 'It was stopped.' });
    if (!looking) note('other');
  });
  process.on('SIGHUP', () => {
    void host.end({ cause: 'Its terminal was closed.' });
    looking ??= wasClosed(spec).then((closed) => note(closed ? 'closed' : 'other'));
  });
  process.on('uncaughtException', (error) => {
    logFault(home, `The Nexus process of ${labelOf(spec)} failed`, error);
    void host.end({ cause: `Its Nexus process failed: ${messageOf(error)}` });
  });
  starting.resolve(host);
  setTimeout(saveCodeCache, WARM_UP_MS);
  void host.start();
  await host.ended;
  await looking;
}

/** A server that gives no answer may be going down with the machine. */
async function wasClosed({ backend, place }: RuntimeSpec): Promise<boolean> {
  const asking = backendFor(backend)
    .wasPaneClosed?.(place)
    .catch(() => false);
  return (await within(ASK_MS, asking ?? Promise.resolve(false))) === true;
}

/** The daemon answers only once it has this host on disk. So no harness runs that a later daemon would not know of. */
async function askForSpec(home: string, runtimeId: string): Promise<RuntimeSpec> {
  const socket = await dialDaemon(home);
  if (!socket) throw new NexusError('daemon_unreachable', 'The daemon is gone.');
  const params = { runtimeId, pid: process.pid, protocol: PROTOCOL_VERSION };
  const spec = runtimeSpec.parse(await linePeer(socket, socket).request('hostUp', params));
  socket.destroy();
  return spec;
}
