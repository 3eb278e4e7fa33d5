import { randomBytes } from 'node:crypto';
import split from 'split2';
import * as z from 'zod';
import { deferred } from '../../../system/deferred.js';
import { parseJson } from '../../../system/json.js';
import type { Environment } from '../../../system/programs.js';
import type { BridgeContext, Exit } from '../../bridge.js';
import { lostRace } from '../races.js';
import { Api } from './api.js';

const STACK = /^ +at .*\n?/gm;

const greeting = z.object({ url: z.url() });

export interface Server {
  api: Api;
  exited: Promise<Exit>;
}

/**
 * Starts a server for this agent alone, as `opencode --standalone` does. The user's background service would run
 * every agent with the configuration and variables of whoever started it. This one listens on loopback, wants a
 * password, and ends when its input closes. Returns the exit of one that did not come up.
 */
export async function startServer(
  context: Pick<BridgeContext, 'program' | 'runPiped'>,
  { args, env }: { args: string[]; env: Environment },
  runs = 1,
): Promise<Server | Exit> {
  const password = randomBytes(24).toString('base64url');
  const { stdout, exited } = await context.runPiped({
    program: context.program,
    args: ['serve', '--stdio', '--hostname', '127.0.0.1', '--port', '0', ...args],
    env: { ...env, OPENCODE_PASSWORD: password },
  });
  const listening = deferred<string>();
  let said = '';
  stdout.pipe(split()).on('data', (line: string) => {
    const url = greeting.safeParse(parseJson(line)).data?.url;
    if (url) listening.resolve(url);
    else said = `${said}${line}\n`.slice(-2000);
  });
  const first = await Promise.race([listening.promise, exited]);
  if (typeof first === 'string') return { api: new Api(first, password), exited };
  // It logs why it failed to its output.
  const exit = { ...first, output: (said + first.output).replace(STACK, '') };
  return lostRace(exit, runs) ? startServer(context, { args, env }, runs + 1) : exit;
}
