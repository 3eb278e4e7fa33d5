import { expect } from 'vitest';
import type { Machine } from '../../../src/protocol/machine.js';
import type { Message } from '../../../src/protocol/message.js';
import { linkedMachine, type Way } from '../../support/machines.js';
import { seen, worldWith } from '../../support/stand-in/install.js';
import type { World } from '../../support/world.js';

/** `ada` on a laptop, which has dialled `box`, where `bea` is. */
export async function pair(...beaFlags: string[]) {
  const here = await worldWith('ada');
  const box = await linkedMachine(here);
  await launchOn(here, box, 'bea', ...beaFlags);
  return { here, box, far: box.far };
}

export function launchOn(here: World, { name: machine, far }: Way, name: string, ...flags: string[]) {
  return here.launch('--on', machine, '--cwd', far.project, '--name', name, ...flags, 'stand-in');
}

/** A directive to call a tool, whose arguments may hold directives for the next agent. */
export function tool(name: string, input: object) {
  const hidden = JSON.stringify(input).replaceAll('[[', '\\u005b\\u005b').replaceAll(']]', '\\u005d\\u005d');
  return `[[mcp ${name} ${hidden}]]`;
}

export async function machineOf(world: World, name = 'box') {
  return (await (await world.client()).calls.call('machines', {})).find((machine) => machine.name === name);
}

export function untilLink(world: World, state: Machine['state'], name = 'box') {
  return expect.poll(async () => (await machineOf(world, name))?.state, { timeout: 60_000 }).toBe(state);
}

/** Both ends know at once, and no new link comes until the repair. */
export async function partition(here: World, { wire, name }: Way) {
  wire.silence();
  wire.cut();
  await untilLink(here, 'down', name);
}

/** Each message as a world's stand-ins got it. */
export function envelopes(world: World) {
  return seen(world, 'prompt').flatMap(({ text }) =>
    [...text!.matchAll(/<nexus from="(.*?)" kind="(\w+)" id="(\w+)".*?>(.*?)<\/nexus>/gs)].map(
      ([, from, kind, id, body]) => ({ from, kind, id, body }),
    ),
  );
}

export const bodies = (world: World) => envelopes(world).map(({ body }) => body);
export const deadLetters = (world: World) => world.json<Message[]>('admin', 'dlq', 'list');

export async function inbox(world: World) {
  const letters: Message[] = [];
  for await (const letter of (await world.client()).inbox()) letters.push(letter);
  return letters;
}
