// The threads that a TUI may be showing: those of the server inside it, or else those of the shared one.
import { join } from 'node:path';
import * as z from 'zod';
import { listeningPorts, openFiles } from '../../../system/open-files.js';
import { isSamePlace } from '../../../system/paths.js';
import { listOf, maybe, text } from '../../shared/lenient.js';
import type { Suspect } from '../../sighting.js';
import type { AppServer } from '../app-server.js';
import { codexHome, loadedThreads, withSharedServer } from '../shared-server.js';
import { descentIn, lastTurnIn, type LastTurn } from './rollout.js';

const THREAD_FILE = /\/(?:thread-writer-locks\/|rollout-[^/]*-)([\da-f-]{36})\.(?:lock|jsonl)$/;

const read = z.object({
  thread: z.object({
    name: text,
    path: text,
    cwd: text,
    ephemeral: maybe(z.boolean()),
    parentThreadId: text,
    forkedFromId: text,
    status: z.object({ type: z.string() }),
  }),
});
const tools = z.object({ data: listOf(z.object({ name: z.literal('codex_tui'), httpOrigin: z.string() })) });

export interface OpenThread {
  id: string;
  /** Who opened it: this TUI, another that still runs, or nobody that can be told. */
  opener: 'this' | 'another' | 'unknown';
  /** It is no subagent's, and is kept. */
  isRoot: boolean;
  isActive: boolean;
  /** It has what was said in that thread, though it may have had no turn itself. */
  forkOf?: string;
  name?: string;
  cwd?: string;
  lastTurn?: LastTurn;
  /** The home that has it, if a restart of this TUI would look in another. */
  keptIn?: string;
}

/** `pids` are the TUI's own process and its launcher. */
export async function openThreads(suspect: Suspect, pids: number[]): Promise<OpenThread[]> {
  const own = inside(pids.flatMap(openFiles), suspect.startedAt);
  if (own.length > 0) return own;
  const ports = pids.map(listeningPorts);
  const openerAt = (port: number): OpenThread['opener'] =>
    ports.some(({ own }) => own.includes(port)) ? 'this' : ports[0]?.all.includes(port) ? 'another' : 'unknown';
  const shared = await withSharedServer(suspect, async (server) => {
    const threads = await Promise.all((await loadedThreads(server)).map((id) => describe(server, id, openerAt)));
    // A copy of a home has the link to the server of the original.
    const { home = codexHome(suspect) } = server;
    const keptIn = isSamePlace(join(home, 'sessions'), join(codexHome(suspect), 'sessions')) ? undefined : home;
    return threads.flat().map((thread) => ({ ...thread, keptIn }));
  });
  return shared ?? [];
}

/** A turn from before the process was cut short, and does not run. */
function inside(files: string[], startedAt: number): OpenThread[] {
  const ids = new Set(files.flatMap((file) => THREAD_FILE.exec(file)?.[1] ?? []));
  return [...ids].map((id) => {
    const rollout = files.find((file) => file.endsWith(`${id}.jsonl`));
    const lastTurn = rollout === undefined ? undefined : lastTurnIn(rollout);
    const isActive = lastTurn !== undefined && !lastTurn.hasEnded && lastTurn.startedAt >= startedAt;
    return { id, opener: 'this', isRoot: true, ...(rollout && descentIn(rollout)), isActive, lastTurn };
  });
}

/** Each TUI gives the threads that it opens some tools, which it serves on a port of its own. */
async function describe(
  server: AppServer,
  threadId: string,
  openerAt: (port: number) => OpenThread['opener'],
): Promise<OpenThread[]> {
  const thread = read.safeParse(await server.tryRequest('thread/read', { threadId })).data?.thread;
  if (!thread) return [];
  const served = tools.safeParse(
    await server.tryRequest('mcpServerStatus/list', { threadId, serverName: 'codex_tui' }),
  );
  const { name, cwd, path, ephemeral, parentThreadId, forkedFromId, status } = thread;
  const opener = openerAt(Number(served.data?.data[0]?.httpOrigin.split(':').at(-1)));
  const kind = { isRoot: !ephemeral && !parentThreadId, isActive: status.type === 'active', forkOf: forkedFromId };
  return [{ id: threadId, opener, ...kind, name, cwd, lastTurn: path ? lastTurnIn(path) : undefined }];
}
