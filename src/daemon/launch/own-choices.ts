// What an agent has, for a request that lays other options over that.
import { NexusError } from '../../protocol/errors.js';
import type { LaunchChoices } from '../../protocol/launch-options.js';
import type { Descriptor } from '../../protocol/stored.js';
import { printable } from '../../text/strings.js';

export function choicesOf({ project, role, env, backend, permissions, options }: Readonly<Descriptor>): LaunchChoices {
  const named = { project: project ?? undefined, role: role ?? undefined, backend: backend ?? undefined };
  return { ...options, ...named, env, permissions };
}

/** For arguments that go with a conversation which is there already. `repeatable` are those of a revival. */
export function checkRepeatable(argv: string[], repeatable: string[]): void {
  const once = argv.filter((word) => !repeatable.includes(word));
  if (once.length === 0 || repeatable.length >= argv.length) return;
  throw new NexusError(
    'bad_usage',
    `A prompt, or an argument that picks a conversation, counts only at a launch. Leave out: ${printable(once.join(' '))}`,
  );
}
