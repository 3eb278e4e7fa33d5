import { expect } from 'vitest';
import type { World } from './world.js';

/** Starts a `nexus` command that streams JSON, and gathers what it prints. It ends with the world. */
export function follow<T>(world: World, args: string[], env?: Record<string, string>) {
  const command = world.attempt([...args, '--json'], { env });
  let text = '';
  command.stdout.on('data', (chunk: Buffer) => (text += chunk.toString()));
  const items = () =>
    text
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line) as T);
  return {
    command,
    items,
    until: (wanted: (item: T) => boolean) => expect.poll(() => items().some(wanted)).toBe(true),
  };
}
