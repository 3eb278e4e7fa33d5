import { setTimeout as delay } from 'node:timers/promises';
import { execa } from 'execa';
import { pidsWithVariable } from '../../src/system/processes.js';
import type { World } from '../support/world.js';

/** Only the world's own: they name its directory, or have its HOME. */
export async function processesOf(world: World) {
  const inherited = new Set(pidsWithVariable(`HOME=${world.home}`));
  const { stdout } = await execa('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args=']);
  return stdout.split('\n').flatMap((line) => {
    const [, pid, parent, state, args] = /^\s*(\d+) +(\d+) +(\S+) +(.*)$/.exec(line)!;
    const isOurs = !state!.startsWith('Z') && (inherited.has(+pid!) || args!.includes(world.root));
    return isOurs ? { pid: +pid!, parent: +parent!, args: args! } : [];
  });
}

/** A host whose daemon died under it exits by itself, which takes it a moment. */
export async function strays(world: World, others: () => { pid: number; args: string }[] = () => []) {
  for (let tries = 0; ; tries++, await delay(200)) {
    const left = [...(await world.agentProcesses()), ...others()];
    if (left.length === 0 || tries === 50) return left;
  }
}
