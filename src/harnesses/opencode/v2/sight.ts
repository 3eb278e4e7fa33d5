import { execa } from 'execa';
import * as z from 'zod';
import type { Command, PipedChild } from '../../bridge.js';
import { amount, listOf } from '../../shared/lenient.js';
import type { Sighting, Suspect } from '../../sighting.js';
import type { Api } from './api.js';
import { split, SUBCOMMANDS } from './argv.js';
import { session } from './conversation.js';
import { readPast } from './history.js';
import { startServer } from './server.js';
import type { Store } from '../sighting/identify.js';
import { sightTui, type Installed } from '../sighting/tui.js';

const SERVER_MS = 60_000;

const sessions = listOf(
  session.extend({ title: z.string().catch(''), time: z.object({ busy: amount, idle: amount }) }),
);

export async function sight(suspect: Suspect): Promise<Sighting | undefined> {
  const runsTurns = (argv: string[]): boolean => argv.includes('--standalone');
  const sighting = await sightTui(suspect, { split, subcommands: SUBCOMMANDS, runsTurns, withStore });
  return sighting && { ...sighting, state: { generation: 2 } };
}

/** A server of its own reads the same database. `opencode api` would start the user's service, or replace an older one. */
async function withStore<T>({ program, cwd, env }: Installed, use: (store: Store) => Promise<T>): Promise<T> {
  const children: PipedChild[] = [];
  function runPiped(command: Command): Promise<PipedChild> {
    const options = { cwd, env: { ...env, ...command.env }, extendEnv: false, reject: false, timeout: SERVER_MS };
    const run = execa(program, command.args, { ...options, buffer: { stdout: false } });
    const exited = run.then(({ exitCode = null, signal = null, stderr = '' }) => ({
      code: exitCode,
      signal,
      output: stderr,
    }));
    const child = { pid: run.pid ?? 0, stdin: run.stdin, stdout: run.stdout, exited };
    children.push(child);
    return Promise.resolve(child);
  }
  try {
    const server = await startServer({ program, runPiped }, { args: [], env: {} });
    if (!('api' in server)) throw new Error(server.output.trim() || 'its server did not start');
    return await use(storeOf(server.api));
  } finally {
    for (const { stdin } of children) stdin.end();
    await Promise.all(children.map(({ exited }) => exited));
  }
}

function storeOf(api: Api): Store {
  return {
    list: async () =>
      sessions
        .parse(await api.all('/session', { parentID: 'null', order: 'desc' }))
        .map(({ id, title, location, time }) => ({
          id,
          title,
          directory: location.directory,
          busySince: time.busy > time.idle ? time.busy : undefined,
        })),
    async texts(ids) {
      const texts = [];
      for (const id of ids) {
        const items = (await readPast(api, id)).flatMap((turn) => turn.items);
        texts.push(items.flatMap((item) => (item.kind === 'input' || item.kind === 'text' ? item.text : [])));
      }
      return texts;
    },
  };
}
