import { resolve } from 'node:path';
import { isFar } from '../protocol/address.js';
import type { Agent } from '../protocol/agent.js';
import type { Params } from '../protocol/daemon-api.js';
import { newId } from '../protocol/ids.js';
import type { Calls } from './calls.js';
import { onMachine } from './far-launch.js';
import type { ChangeWatch } from './options.js';

type Asked = Omit<Params<'set'>, 'mark'> & { harness?: string };

/** A `set`, or with a harness a handoff. It is marked here, so that after a lost daemon the same change goes on. */
export function change(calls: Calls, asked: Asked, { onProgress, signal }: ChangeWatch): Promise<Agent> {
  const { harness, agent, cwd } = asked;
  const path =
    cwd && (isFar(agent) ? onMachine({}, cwd, () => process.cwd(), calls.caller.env.HOME).cwd : resolve(cwd));
  const request = { ...asked, cwd: path, mark: newId('m') };
  const following = { signal, onItem: ({ notice }: { notice: string }) => onProgress?.(notice) };
  return harness === undefined
    ? calls.follow('set', request, following)
    : calls.follow('handoff', { ...request, harness }, following);
}
