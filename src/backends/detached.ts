import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { HostRequest, StartedHost } from './backend.js';

/** Starts a host with no terminal, in a session of its own so that it outlives the daemon. */
export async function startDetached({ command: [program, ...args], place }: HostRequest): Promise<StartedHost> {
  // The harness's environment comes over the socket. The host needs none, and starts faster without it.
  const env = { NEXUS_PORTABLE: process.env.NEXUS_PORTABLE };
  const host = spawn(program, args, { cwd: '/', env, detached: true, stdio: 'ignore' });
  await once(host, 'spawn');
  host.unref();
  return { pid: Number(host.pid), place };
}
