// The host process. In tmux it shares a terminal with the harness, so it never touches its own stdio.
import { harnessFromManifest } from '../harnesses/manifest.js';
import { builtInHarness } from '../harnesses/registry.js';
import { PROTOCOL_VERSION, saveCodeCache } from '../install/build.js';
import { runtimeSocket } from '../install/home.js';
import { messageOf } from '../protocol/errors.js';
import { runtimeSpec, type RuntimeSpec } from '../protocol/host-api.js';
import { deferred } from '../system/deferred.js';
import { dialDaemon } from '../transport/daemon-address.js';
import { linePeer } from '../transport/rpc.js';
import { listen } from '../transport/sockets.js';
import { Host } from './host.js';
import { serveDaemon } from './serve.js';

const WARM_UP_MS = 1000;

export function main(home: string, runtimeId: string): void {
  run(home, runtimeId).then(
    () => process.exit(0),
    () => process.exit(1),
  );
}

async function run(home: string, id: string): Promise<void> {
  const starting = deferred<Host>();
  const server = await listen(runtimeSocket(home, id, 'host'), (socket) => serveDaemon(socket, starting.promise));
  process.once('exit', () => server.close());
  const spec = await askForSpec(home, id);
  const harness = spec.manifest ? harnessFromManifest(spec.harness, spec.manifest) : builtInHarness(spec.harness);
  const mode = harness?.[spec.mode];
  if (!harness || !mode) throw new Error(`This build cannot run ${spec.harness} ${spec.mode}.`);

  const host = new Host({ home, id, spec }, harness, mode);
  process.on('SIGTERM', () => void host.end('It was stopped.'));
  process.on('SIGHUP', () => void host.end('Its terminal was closed.'));
  process.on('uncaughtException', (error) => void host.end(`Its Nexus host failed: ${messageOf(error)}`));
  starting.resolve(host);
  setTimeout(saveCodeCache, WARM_UP_MS);
  void host.start();
  await host.ended;
}

/** The daemon answers only once it has this host on disk. So no harness runs that a later daemon would not know of. */
async function askForSpec(home: string, runtimeId: string): Promise<RuntimeSpec> {
  const socket = await dialDaemon(home);
  if (!socket) throw new Error('The daemon is gone.');
  const params = { runtimeId, pid: process.pid, protocol: PROTOCOL_VERSION };
  const spec = runtimeSpec.parse(await linePeer(socket, socket).request('hostUp', params));
  socket.destroy();
  return spec;
}
