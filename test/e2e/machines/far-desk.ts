import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Machine } from '../../../src/protocol/machine.js';
import { linkedMachine, type WayOptions } from '../../support/machines.js';
import { seen } from '../../support/stand-in/install.js';
import { openDesk } from '../tasks/desk.js';

/** A repository with the machine `box` linked, whose user has no checkout and no git identity. */
export async function openFarDesk(work: string, options?: WayOptions) {
  const desk = await openDesk(work);
  const { world } = desk;
  const { far, wire } = await linkedMachine(world, 'box', options);
  const entries = (name: string) =>
    existsSync(join(far.nexusHome, name)) ? readdirSync(join(far.nexusHome, name)) : [];
  return {
    ...desk,
    far,
    wire,
    farPrompts: () => seen(far, 'prompt').map(({ text }) => text!),
    refs: async () => (await desk.git('for-each-ref', '--format=%(refname)')).split('\n'),
    /** Until no agent, worktree or posting is left there. */
    cleared: () => expect.poll(() => ['agents', 'worktrees', 'postings'].flatMap(entries)).toEqual([]),
    async unplug(this: void) {
      wire.silence();
      wire.cut();
      await expect.poll(async () => (await world.json<Machine[]>('machines'))[0]?.state).toBe('down');
    },
    async plugIn(this: void) {
      wire.repair();
      wire.cut();
      await expect.poll(async () => (await world.attempt(['machine', 'connect', 'box'])).exitCode).toBe(0);
    },
  };
}
